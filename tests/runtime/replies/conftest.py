from pathlib import Path

import pytest

from tests.runtime.replies.caller import Caller
from tests.support.sdk import generate


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    return generate(
        Path(__file__).with_name("zoo.yaml"), tmp_path_factory.mktemp("zoo")
    )


@pytest.fixture(scope="session")
def types(zoo):
    return zoo.package.types


@pytest.fixture(params=["sync", "async"])
def mode(request):
    return request.param


@pytest.fixture
def api(zoo, server, mode):
    with Caller(zoo, server, mode) as caller:
        yield caller

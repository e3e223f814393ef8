from pathlib import Path

import httpx2
import pytest

from tests.support.mock import mocked
from tests.support.sdk import generate


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    document = Path(__file__).with_name("shop.yaml")
    return generate(document, tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="module")
def url(shop):
    with mocked(shop.api) as running:
        yield running


@pytest.fixture(scope="module")
def http(url):
    with httpx2.Client(base_url=url, trust_env=False) as client:
        yield client

import pytest

from tests.corpus.documents import generated


@pytest.fixture
def sdk(name, tmp_path_factory):
    return generated(name, tmp_path_factory.getbasetemp())


@pytest.fixture
def client(sdk, server):
    with sdk.package.Client(base_url=server.url, max_retries=0) as opened:
        yield opened

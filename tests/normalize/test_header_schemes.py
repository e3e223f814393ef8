from tests.plan.documents import document, operation
from tests.support.sdk import generate
from tests.support.server import Reply


def test_a_key_named_by_its_whole_header_line_is_sent_in_that_header(tmp_path, server):
    data = document({"GET /a": operation(security=[{"key": []}])})
    scheme = {"type": "apiKey", "in": "header", "name": "Authorization: Bearer"}
    data["components"]["securitySchemes"] = {"key": scheme}
    server.reply(Reply(204))
    with generate(data, tmp_path).package.Client(api_key="k", base_url=server.url) as c:
        c.a.retrieve()
    assert server.requests[0].headers["authorization"] == "Bearer k"

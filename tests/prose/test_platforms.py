"""The ways that documentation platforms export a reference with no OpenAPI in it."""

import pytest

from tests.prose.drafts import body, draft, only, operations, outline, request

TABLE = "| Name | Type | Required |\n|---|---|---|\n"


def test_gitbook_tables_mark_what_is_required_in_colour():
    page = """# Add a hive
<mark style="color:green;">`POST`</mark> `https://api.bees.test/hives`

#### Request Body
| Name | Type | Description |
|---|---|---|
| queen\\_name<mark style="color:red;">\\*</mark> | String | Her name |
| frames | Integer | How many |
"""
    assert request(only(draft(page))) == "queen_name! frames"


def test_gitbook_blocks_give_an_operation():
    page = """{% swagger method="post" path="/hives/:id" baseUrl="https://bees.test" %}
{% swagger-parameter in="query" name="dry" type="Boolean" %}
Only 50% of the work
{% endswagger-parameter %}
{% swagger-parameter in="body" name="queen" type="String" required="true" %}
Her name
{% endswagger-parameter %}
{% swagger-response status="201: Created" description="" %}
```json
{"id": 1}
```
{% endswagger-response %}
{% endswagger %}
"""
    operation = operations(draft(page))["POST /hives/{id}"]
    assert request(operation) == "path:id! query:dry queen!"
    assert list(operation["responses"]) == ["201"]


def test_any_type_may_stand_before_required():
    page = """POST https://bees.test/hives

### Body (application/json)
- `site` (Meadow, required)
- `tags` (map from string to string, optional, nullable) — Labels.

## Types
### Meadow
- `acres` (double, required)
"""
    operation = only(draft(page))
    assert request(operation) == "site! site.acres! tags"
    assert body(operation)["properties"]["tags"]["type"] == ["object", "null"]


def test_an_example_shows_where_a_flat_list_of_inner_fields_ends():
    lines = [
        "POST https://bees.test/hives",
        "## 请求体",
        "**queen** `object` **（必选）**",
        "属性",
        "**name** `string` **（必选）**",
        "**age** `integer` **（必选）**",
        "**frames** `integer` （可选）",
        "**roof** `string` （可选）",
        '```json\n{"queen": {"name": "a"}, "frames": 2}\n```',
    ]
    found = request(only(draft("\n\n".join(lines))))
    assert found == "queen! queen.name! queen.age frames roof"


@pytest.mark.parametrize(
    ("shown", "expected"), [('"heat": 1', "queen! heat air"), ("", "queen!")]
)
def test_a_table_under_a_topic_is_placed_by_an_example(shown, expected):
    example = ", ".join(filter(None, ['"queen": "a"', shown]))
    page = f"""POST https://bees.test/hives
## Request body
{TABLE}| queen | string | yes |
### Climate
{TABLE}| heat | number | no |
| air | number | no |
## Request example
```json
{{{example}}}
```
"""
    assert request(only(draft(page))) == expected


def test_operations_at_one_path_are_told_apart_by_their_action():
    page = "".join(
        f"# {action}\nPOST https://bees.test/?Action={action}&Version=2\n"
        f"## Query parameters\n{TABLE}| Action | string | yes |\n"
        f"## Request body\n{TABLE}| {field} | string | yes |\n"
        for action, field in (("AddHive", "queen"), ("DropHive", "id"))
    )
    assert {key: request(each) for key, each in operations(draft(page)).items()} == {
        "POST /?Action=AddHive": "queen!",
        "POST /?Action=DropHive": "id!",
    }


def test_the_pages_reply_is_not_that_of_a_section_before_it():
    page = """# Add a hive
POST https://bees.test/hives
## List the meadows
GET https://bees.test/meadows
## Response
```json
{"hive": 1}
```
"""
    replies = {
        key: outline(each["responses"]["200"]["content"]["application/json"]["schema"])
        for key, each in operations(draft(page)).items()
    }
    assert replies == {"POST /hives": ["hive"], "GET /meadows": []}


@pytest.mark.parametrize(
    ("words", "values"),
    [
        ("The model, fixed as `owl`", ["owl"]),
        ("模型，固定为`owl`。", ["owl"]),
        ("When streaming, must be `owl`.", None),
        ("Options:\n\n- `owl` - Wise\n- `fox` (quick)\n\nMore words.", ["owl", "fox"]),
        ("Options:\n\n- `owl` - Wise\n- any other id", None),
    ],
)
def test_fixed_and_bulleted_values_close_an_enum(words, values):
    field = f'<ParamField body="model" type="string">\n{words}\n</ParamField>'
    schema = body(only(draft(f"POST https://bees.test/chat\n\n{field}\n")))
    assert schema["properties"]["model"].get("enum") == values


def test_a_comment_in_an_example_describes_its_field():
    page = """GET https://bees.test/hives/{id}
## Response
```json
{
  "link": "https://bees.test/#1",
  "data": {
    "state": "string"  // queued, done or failed
  }
}
```
"""
    reply = only(draft(page))["responses"]["200"]["content"]["application/json"]
    link, data = reply["schema"]["properties"].values()
    assert "description" not in link
    assert data["properties"]["state"]["description"] == "queued, done or failed"

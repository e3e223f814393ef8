from pydantic import Field

from runtime.models import Model


class Thing(Model):
    thing_id: str = Field(alias="thingId")
    note: str | None = None


class Page(Model):
    data: list[Thing]
    has_more: bool | None = Field(default=None, alias="hasMore")


class Problem(Model):
    message: str
    code: int

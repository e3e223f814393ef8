"""The floor: a chat call with httpx2 and pydantic, and nothing else."""

from types import SimpleNamespace

import httpx2
from pydantic import BaseModel
from pydantic_core import to_json

HEADERS = {"authorization": "Bearer key", "content-type": "application/json"}
PATH = "/chat/completions"


class Message(BaseModel):
    role: str | None = None
    content: str | None = None
    refusal: str | None = None


class Choice(BaseModel):
    index: int
    message: Message | None = None
    delta: Message | None = None
    logprobs: None = None
    finish_reason: str | None


class Usage(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(BaseModel):
    id: str
    object: str
    created: int
    model: str
    choices: list[Choice]
    usage: Usage | None = None


def Client(base_url, api_key):
    http = httpx2.Client(base_url=base_url, headers=HEADERS)

    def stream(body):
        with http.stream("POST", PATH, content=to_json(body)) as response:
            for event in httpx2.EventSource(response):
                if event.data != "[DONE]":
                    yield Completion.model_validate_json(event.data)

    def create(**body):
        if body.get("stream"):
            return stream(body)
        return _read(http.post(PATH, content=to_json(body)))

    return _chat(create)


def AsyncClient(base_url, api_key):
    http = httpx2.AsyncClient(base_url=base_url, headers=HEADERS)

    async def create(**body):
        return _read(await http.post(PATH, content=to_json(body)))

    return _chat(create, close=http.aclose)


def _read(response):
    return Completion.model_validate_json(response.raise_for_status().content)


def _chat(create, **more):
    completions = SimpleNamespace(create=create)
    return SimpleNamespace(chat=SimpleNamespace(completions=completions), **more)

"""What an SDK exports beside its clients and types."""

from .download import AsyncDownload, Download
from .errors import (
    AnswerError,
    APIConnectionError,
    APIError,
    APIStatusError,
    APITimeoutError,
    AuthenticationError,
    BadRequestError,
    ConflictError,
    IncompleteAnswerError,
    InternalServerError,
    NotFoundError,
    PaymentRequiredError,
    PermissionDeniedError,
    RateLimitError,
    RefusalError,
    ResponseValidationError,
    StreamError,
    TaskError,
    TaskFailedError,
    TaskPollingError,
    TaskTimeoutError,
    UnprocessableEntityError,
)
from .models import Model
from .pools import aiohttp_client
from .raw import AsyncRawResponse, RawResponse
from .settings import DEFAULT_MAX_RETRIES, DEFAULT_TIMEOUT
from .streams import AsyncMessageStream, AsyncStream, MessageStream, Stream
from .values import FileInput, Omit, omit

__all__ = [
    "APIConnectionError",
    "APIError",
    "APIStatusError",
    "APITimeoutError",
    "AnswerError",
    "AsyncDownload",
    "AsyncMessageStream",
    "AsyncRawResponse",
    "AsyncStream",
    "AuthenticationError",
    "BadRequestError",
    "ConflictError",
    "DEFAULT_MAX_RETRIES",
    "DEFAULT_TIMEOUT",
    "Download",
    "FileInput",
    "IncompleteAnswerError",
    "InternalServerError",
    "MessageStream",
    "Model",
    "NotFoundError",
    "Omit",
    "PaymentRequiredError",
    "PermissionDeniedError",
    "RateLimitError",
    "RawResponse",
    "RefusalError",
    "ResponseValidationError",
    "Stream",
    "StreamError",
    "TaskError",
    "TaskFailedError",
    "TaskPollingError",
    "TaskTimeoutError",
    "UnprocessableEntityError",
    "aiohttp_client",
    "omit",
]

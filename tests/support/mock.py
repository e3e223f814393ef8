"""The mock server, running in a thread for the length of a block."""

import asyncio
import threading
from contextlib import AsyncExitStack, contextmanager

from sdkloom.mock import listen, serving


@contextmanager
def mocked(api):
    """Gives the URL."""
    loop, stack = asyncio.new_event_loop(), AsyncExitStack()
    url = loop.run_until_complete(stack.enter_async_context(serving(api, listen(0))))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield url
    finally:
        asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()

"""The event loop of users' `async` code. There is only one, since what a call leaves for the next,
such as a connection, belongs to the loop that it was made in."""

import functools
import inspect
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio


def finished(result: Any) -> Any:
    """What a call returned, awaited if it can be."""
    if hasattr(result, "__await__") and inspect.isawaitable(result):  # the quicker test first
        return _runner().run(_wait_for(result))
    return result


def close() -> None:
    """As asyncio.run ends: cancels the tasks that are left."""
    if _runner.cache_info().currsize:
        _runner().close()


async def _wait_for(result: Awaitable[object]) -> object:
    return await result


@functools.cache
def _runner() -> "asyncio.Runner":
    import asyncio  # slow to load, and most runs need none of it

    # With a factory, it leaves alone the loop that the user's other code has set.
    return asyncio.Runner(loop_factory=asyncio.new_event_loop)

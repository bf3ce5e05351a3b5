"""The event loop of users' `async` code. There is only one, since what a call leaves for the next,
such as a connection, belongs to the loop that it was made in. It turns only during calls, until
calls come from several threads: from then on it has a thread of its own."""

import contextlib
import contextvars
import functools
import inspect
import math
import os
import threading
import time
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from riffle.embedded import visit
from riffle.errors import BadInput

if TYPE_CHECKING:
    import asyncio

# asyncio's default, a few more than the cores, would cap `concurrent` for asyncio.to_thread.
MOST_WORKERS = 4096
SECONDS_TO_CLOSE_AFTER_A_TIMEOUT = 1.0

_lock = threading.Lock()
_expects_threads = False
_turning: "_TurningLoop | None" = None


def expect_threads() -> None:
    """Call it before any thread but the host's awaits."""
    global _expects_threads
    _expects_threads = True


def finished(result: Any) -> Any:
    """What a call on the host's thread returned, awaited if it can be."""
    if not _is_awaitable(result):
        return result
    if _expects_threads:
        return _turning_loop().wait_for(result, context(), math.inf)
    return _runner().run(_awaited(result), context=context())


def finished_within(timeout: float, variables: contextvars.Context, result: Any) -> Any:
    """The same for one of several open calls. It is cancelled at the timeout."""
    if not _is_awaitable(result):
        return result
    return _turning_loop().wait_for(result, variables.copy(), timeout)


def context() -> contextvars.Context:
    """The variables that a coroutine sees: those of riffle.answer's caller, or else the run's."""
    return contextvars.copy_context() if visit.current.get() else _context()


def close() -> bool:
    """As asyncio.run ends: cancels the tasks that are left. False if something is stuck."""
    if _turning:
        return _turning.close()
    if _runner.cache_info().currsize:
        _runner().close()
    return True


class _TurningLoop:
    def __init__(self) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._loop = _runner().get_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(MOST_WORKERS, "asyncio"))
        self._closing = self._has_cancelled = False
        self._thread = threading.Thread(target=self._turn, name="riffle-event-loop", daemon=True)
        self._thread.start()

    def wait_for(self, result: Awaitable[Any], context: contextvars.Context, timeout: float) -> Any:
        if threading.current_thread() is self._thread:
            raise BadInput("an async filter cannot wait for a run that has async filters too")
        call = self._attempt(result, time.monotonic() + timeout, timeout)
        ended = threading.Lock()
        ended.acquire()
        tasks: list[asyncio.Task[tuple[Any, BaseException | None]]] = []

        def begin() -> None:
            tasks.append(self._loop.create_task(call, context=context))
            tasks[0].add_done_callback(lambda _: ended.release())

        self._loop.call_soon_threadsafe(begin)
        try:
            ended.acquire()
        except KeyboardInterrupt:
            self._loop.call_soon_threadsafe(lambda: tasks[0].cancel())
            raise
        value, error = tasks[0].result()
        if error is not None:
            raise error
        return value

    def close(self) -> bool:
        def stop() -> None:
            self._closing = True
            self._loop.stop()

        self._loop.call_soon_threadsafe(stop)
        # Cancelling a task does not end the thread that it was waiting for.
        self._thread.join(SECONDS_TO_CLOSE_AFTER_A_TIMEOUT if self._has_cancelled else None)
        return not self._thread.is_alive()

    async def _attempt(
        self, result: Awaitable[Any], deadline: float, timeout: float
    ) -> tuple[Any, BaseException | None]:
        import asyncio

        limit = asyncio.timeout_at(deadline if math.isfinite(deadline) else None)
        try:
            async with limit:
                return await result, None
        except BaseException as error:  # sys.exit too, which would stop the loop
            if not limit.expired():
                return None, error
            self._has_cancelled = True
            return None, BadInput(f"it gave no result within its timeout of {timeout:g} s")

    def _turn(self) -> None:
        with _runner():
            while not self._closing:
                with contextlib.suppress(SystemExit, KeyboardInterrupt):  # from a user's own task
                    self._loop.run_forever()


def _turning_loop() -> _TurningLoop:
    global _turning
    with _lock:
        _turning = _turning or _TurningLoop()
        return _turning


def _is_awaitable(result: object) -> bool:
    return hasattr(result, "__await__") and inspect.isawaitable(result)  # the quicker test first


async def _awaited(result: Awaitable[object]) -> object:
    return await result


@functools.cache
def _context() -> contextvars.Context:
    """So that a call sees the variables that `setup` set."""
    return contextvars.copy_context()


@functools.cache
def _runner() -> "asyncio.Runner":
    import asyncio  # slow to load, and most runs need none of it

    # With a factory, it leaves alone the loop that the user's other code has set.
    return asyncio.Runner(loop_factory=asyncio.new_event_loop)


def _forget_loop() -> None:
    """Its thread stays with the parent."""
    global _lock, _turning
    if _turning:
        _of_parents.append(_turning)  # Closing it would take its sockets from the parent too.
        _lock, _turning = threading.Lock(), None
        _runner.cache_clear()


_of_parents: list[_TurningLoop] = []
os.register_at_fork(after_in_child=_forget_loop)

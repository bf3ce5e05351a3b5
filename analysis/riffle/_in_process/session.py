"""One run on the caller's thread, a stage at a time. framework/guest has the other half."""

import atexit
import ctypes
import json
import os
import re
import sys
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from riffle._in_process import arguments, native
from riffle._in_process.rows import Rows
from riffle.embedded import awaiting, forks, visit
from riffle.embedded import hosted as hosted
from riffle.errors import InputError, RunError
from riffle.installation import PACKAGE
from riffle.log import StrPath
from riffle.toml import toml_entries

MATCH, ERROR, UNKNOWN = 1, 2, 3
# The line of the experiment that was made for the host says nothing to the caller.
PLACE = re.compile(r"<arguments>(:\d+)?: ")
SECONDS_TO_END = 1
RELEASED_STREAM = (ctypes.c_void_p * 5)()

_open_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    """A stream that was left half way must close its log while Python still works."""
    for session in list(_open_sessions):
        session.close_at_exit()


class Session:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._host = native.host()
        self._handle: int | None = None
        self._process = os.getpid()
        self._thread = threading.current_thread()
        self._closing = threading.Lock()
        self._raised: list[BaseException] = []
        self._visit = visit.Visit(self._interrupt)
        self._fault_of_rows: Exception | None = None
        self._left_out: list[str] = []
        self.end: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def open(
        self,
        keys: Mapping[str, Any],
        output: StrPath | None,
        force: bool,
        plugin_path: StrPath | Sequence[StrPath],
    ) -> None:
        experiment = arguments.experiment_of(keys, self._visit)
        experiment["workload"] = self._rows.workload(output is not None)
        folders = [plugin_path] if isinstance(plugin_path, str | os.PathLike) else plugin_path
        files = [native.frame_path(), *[visit.__file__] * bool(self._visit.classes)]
        request = {
            "experiment": "\n".join(toml_entries(experiment)),
            "plugin_path": [os.fspath(folder) for folder in folders],
            "plugin_files": [str(file) for file in files],
            "log": "" if output is None else _place_of_log(Path(output).expanduser(), force),
            "replace": force,
        }
        try:
            sent = json.dumps(request, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise InputError(f"a name or path is not valid Unicode ({error.reason})") from None
        forks.begin_own_run()
        awaiting.expect_threads()  # The caller's thread may have an event loop of its own.
        # Were these functions, an interrupt could arrive before their `try`, and be lost.
        self._look_up = native.LookUp(_started(self._looking_up()))
        self._next_stream = native.NextStream(_started(self._streaming()))
        self._handle = self._host.riffle_guest_new(self._look_up)
        _open_sessions.add(self)
        native.frame().riffle_frame_offer(self._next_stream)
        self._call(self._host.riffle_guest_open, sent)
        self._hear()

    def stages(self, by_item: bool) -> Iterator[bytes]:
        """The answers of each stage: a byte for each query of each item."""
        while not self.end:
            length = self._call(self._host.riffle_guest_proceed, by_item)
            yield ctypes.string_at(self._host.riffle_guest_answers(self._handle), length)
            self._hear()

    def close(self) -> None:
        with self._closing:
            handle, self._handle = self._handle, None
        # A forked child has a copy of the run, but the log and the threads are its parent's.
        if handle is None or self._process != os.getpid():
            return
        self._host.riffle_guest_delete(handle)
        self._visit.end()
        # The session is in circles with these, which hold the caller's rows and functions.
        del self._look_up, self._next_stream, self._rows, self._visit, self._raised
        _open_sessions.discard(self)

    def close_at_exit(self) -> None:
        if self._thread is threading.current_thread() or not self._thread.is_alive():
            return self.close()
        with self._closing:  # A daemon thread is at work on it, and gets a moment to end it.
            if self._handle is not None:
                self._host.riffle_guest_stop(self._handle)
        limit = time.monotonic() + SECONDS_TO_END
        while self in _open_sessions and time.monotonic() < limit:
            time.sleep(0.01)

    def _call(self, function: Callable[..., Any], argument: object) -> Any:
        self._thread = threading.current_thread()
        before = visit.current.set(self._visit)
        try:
            return function(self._handle, argument)
        finally:
            visit.current.reset(before)

    def _hear(self) -> None:
        told = self._host.riffle_guest_news(self._handle)
        news = json.loads(told) if told else {}
        for name, cause in list(self._rows.left_out.items())[len(self._left_out) :]:
            self._left_out.append(f'the column "{name}" is left out: {cause}')
            _warn(self._left_out[-1])
        if self._raised:
            raise self._raised[0]
        for message in news.get("warnings", ()):
            _warn(PLACE.sub("", message))
        if "bad_input" in news and self._fault_of_rows:
            raise self._fault_of_rows
        if "bad_input" in news:
            raise InputError("; ".join([PLACE.sub("", news["bad_input"]), *self._left_out]))
        if "failure" in news:
            raise RunError(PLACE.sub("", news["failure"]))
        self.end = news.get("end", {})

    def _interrupt(self, error: BaseException) -> None:
        self._raised.append(error)
        self._host.riffle_guest_stop(self._handle)

    def _looking_up(self) -> Iterator[None]:
        """Python runs its signal handlers whenever it runs anything."""
        while True:
            try:
                while True:
                    yield
            except GeneratorExit:
                raise
            except BaseException as error:
                self._interrupt(error)

    def _streaming(self) -> Iterator[int | None]:
        try:
            yield None
            yield from self._rows.streams()
            yield None
        except GeneratorExit:
            raise
        except Exception as error:  # The rows before it still get their answers.
            self._fault_of_rows = error
            yield ctypes.addressof(RELEASED_STREAM)
        except BaseException as error:
            self._interrupt(error)
            yield None


def _started(steps: Iterator[Any]) -> Callable[[], Any]:
    next(steps)
    return steps.__next__


def _place_of_log(path: Path, force: bool) -> str:
    if path.exists() and not (force and path.is_file()):
        raise InputError(f"{path} exists; choose another name, or pass force=True")
    if not path.absolute().parent.is_dir():
        raise InputError(f"there is no folder {path.parent} for the log; make it first")
    return os.fspath(path.absolute())


def _warn(message: str) -> None:
    """In the name of the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(os.fspath(PACKAGE)):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)

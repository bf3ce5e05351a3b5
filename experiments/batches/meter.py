"""Times a process from the end of its models' loading to its exit, and counts their calls. Every
contender is measured by this, and leaves its reading in the file that METER_FILE names."""

import atexit
import functools
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

VARIABLE = "METER_FILE"

_reading = {"calls": 0.0, "evaluated": 0.0, "in_models": 0.0}


@functools.cache
def start() -> Callable[[], None]:
    """Returns what writes the reading down."""
    started = time.perf_counter()
    file = os.open(os.environ[VARIABLE], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)

    def write() -> None:
        reading = _reading | {"wall": time.perf_counter() - started}
        os.pwrite(file, json.dumps(reading).ljust(200).encode(), 0)

    # Handlers run last first, so this one precedes the libraries' own cleaning up.
    atexit.register(write)
    return write


@contextmanager
def call(items: int) -> Iterator[None]:
    began = time.perf_counter()
    yield
    _reading["calls"] += 1
    _reading["evaluated"] += items
    _reading["in_models"] += time.perf_counter() - began
    start()()  # Release 0.1 runs no exit handler, so its clock stops at its last call.

"""Times a process from the end of its models' loading to its exit, and counts their calls. Every
contender is measured by this, and leaves its reading in the file that METER_FILE names."""

import atexit
import functools
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

VARIABLE = "METER_FILE"

_reading = {"calls": 0.0, "evaluated": 0.0, "in_models": 0.0}


@functools.cache
def start() -> None:
    started = time.perf_counter()

    def write() -> None:
        reading = _reading | {"wall": time.perf_counter() - started}
        Path(os.environ[VARIABLE]).write_text(json.dumps(reading))

    # Handlers run last first, so this one precedes the libraries' own cleaning up.
    atexit.register(write)


@contextmanager
def call(items: int) -> Iterator[None]:
    began = time.perf_counter()
    yield
    _reading["calls"] += 1
    _reading["evaluated"] += items
    _reading["in_models"] += time.perf_counter() - began

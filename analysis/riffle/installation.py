"""Finds the program, and the libraries and headers that go with it."""

import os
import shutil
from pathlib import Path

from riffle.errors import RunError

PACKAGE = Path(__file__).absolute().parent
IN_WHEEL = PACKAGE / "_prefix"


def find_program() -> Path:
    """RIFFLE_PROGRAM, else the program that this package came with, else `riffle` on the PATH."""
    if chosen := os.environ.get("RIFFLE_PROGRAM"):
        return Path(chosen)
    if IN_WHEEL.is_dir():
        return _installed_command()
    # The package lies in PREFIX/lib/riffle/python, or in a checkout's analysis folder.
    installed = PACKAGE.parent.parent.parent.parent / "bin" / "riffle"
    built = PACKAGE.parent.parent / "build" / "bin" / "riffle"
    for program in (
        installed if PACKAGE.parent.name == "python" else built,
        shutil.which("riffle"),
    ):
        if program and os.access(program, os.X_OK):
            return Path(program)
    raise RunError("cannot find the program; put `riffle` on the PATH, or set RIFFLE_PROGRAM")


def prefix() -> Path:
    """The folder with Riffle's `include`, `lib` and `share`."""
    if IN_WHEEL.is_dir():
        return IN_WHEEL
    try:
        return find_program().resolve().parent.parent
    except RunError:
        raise RunError("this package has the analysis alone; install riffle-engine") from None


def _installed_command() -> Path:
    from importlib import metadata  # slow to load

    listed = metadata.files("riffle-engine") or []
    for script in (Path(file.locate()) for file in listed if file.name == "riffle"):
        # `pip install --target` moves it after it has been listed.
        for found in (script.resolve(), PACKAGE.parent / "bin" / "riffle"):
            if found.is_file():
                return found
    raise RunError("the command `riffle` is missing; install riffle-engine again")

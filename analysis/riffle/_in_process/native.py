"""The libraries of framework/guest and plugins/guest. A call into them releases Python's lock."""

import ctypes
import functools
import os
import sysconfig
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path

from riffle.errors import RunError
from riffle.installation import prefix

LookUp = ctypes.CFUNCTYPE(None)
NextStream = ctypes.CFUNCTYPE(c_void_p)

SIGNATURES: dict[str, tuple[type | None, ...]] = {  # the result, then the arguments
    "locate": (None, c_char_p, c_char_p),
    "main": (c_int, c_int, POINTER(c_char_p)),
    "new": (c_void_p, LookUp),
    "delete": (None, c_void_p),
    "stop": (None, c_void_p),
    "news": (c_char_p, c_void_p),
    "open": (None, c_void_p, c_char_p),
    "proceed": (c_int64, c_void_p, c_bool),
    "answers": (c_void_p, c_void_p),
}


def _load(path: Path) -> ctypes.CDLL:
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise RunError("Riffle does not run in a free-threaded Python; use an ordinary one")
    try:
        return ctypes.CDLL(os.fspath(path))
    except OSError as error:
        raise RunError(f"cannot load the engine ({error}); install riffle-engine") from None


@functools.cache
def host() -> ctypes.CDLL:
    path = prefix() / "lib/riffle/libriffle-guest.so"
    library = _load(path)
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, f"riffle_guest_{name}")
        function.restype, function.argtypes = result, arguments
    library.riffle_guest_locate(os.fsencode(prefix()), os.fsencode(path))
    return library


@functools.cache
def frame_path() -> Path:
    return prefix() / "lib/riffle/guest/frame.so"


@functools.cache
def frame() -> ctypes.CDLL:
    library = _load(frame_path())
    library.riffle_frame_offer.restype = None
    library.riffle_frame_offer.argtypes = [NextStream]
    return library

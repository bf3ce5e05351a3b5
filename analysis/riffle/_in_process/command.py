"""The wheel's `riffle`. It runs in the Python that it is installed in, so that filters can too."""

import atexit
import ctypes
import importlib.util
import os
import signal
import sys
from pathlib import Path

from riffle._in_process import native
from riffle.embedded import awaiting, hosted
from riffle.errors import RunError
from riffle.installation import PACKAGE


def main() -> int:
    script = str(Path(sys.argv[0]).absolute())
    # As in the program's own interpreter: sets iterate alike in every run, and texts are UTF-8.
    if not sys.flags.safe_path:
        environment = {"PYTHONHASHSEED": "0", **os.environ}
        words = [sys.executable, "-P", "-X", "utf8", script, *sys.argv[1:]]
        os.execve(sys.executable, words, environment)
    os.environ["RIFFLE_PYTHON"] = os.environ.get("RIFFLE_PYTHON") or sys.executable
    for number in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    arrow = importlib.util.find_spec("pyarrow")
    if arrow and arrow.origin and Path(arrow.origin).parent.parent != PACKAGE.parent:
        importlib.import_module("pyarrow")  # which the plugins would look for beside this package
    hosted.is_command = True
    sys.stdout = sys.stderr  # The answers may be on standard output.
    atexit.register(awaiting.close)

    arguments = [os.fsencode(word) for word in [script, *sys.argv[1:]]]
    try:
        listed = (ctypes.c_char_p * len(arguments))(*arguments)
        status: int = native.host().riffle_guest_main(len(arguments), listed)
    except RunError as error:
        print(f"riffle: {error}", file=sys.stderr)
        return 1
    os.dup2(sys.stderr.fileno(), 1)
    if hosted.has_open_calls:
        print("riffle: a Python call is still at work, so Python is not shut down", file=sys.stderr)
        os._exit(status)
    return status

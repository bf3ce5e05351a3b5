"""Keeps a child of os.fork from going on with its parent's run, and so from writing its log."""

import os
import sys
import traceback

_forked: list[bool] = []
os.register_at_fork(after_in_child=lambda: _forked.append(True))


def begin_own_run() -> None:
    """A child that starts a run is no longer in its parent's."""
    _forked.clear()


def end_child(error: BaseException) -> None:
    """In a child, exits as Python does when nothing catches the exception. Otherwise returns."""
    if not _forked:
        return
    status = error.code if isinstance(error, SystemExit) else 1
    if not isinstance(error, SystemExit):
        traceback.print_exception(error)
    elif not isinstance(status, int | None):
        print(status, file=sys.stderr)
        status = 1
    sys.stderr.flush()
    os._exit(int(status or 0))

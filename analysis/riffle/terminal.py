"""What a command prints, and how it ends."""

import sys
import warnings
from collections.abc import Callable

from riffle.errors import InputError

FAILED, BAD_INPUT = 1, 2


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would act on."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def say(message: str) -> None:
    print("riffle:", printable(message), file=sys.stderr)


def exit_status(command: Callable[[], None]) -> int:
    """Runs it. It should import other packages itself, so that a missing one gets a message."""
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    try:
        command()
    except InputError as error:
        say(str(error))
        return BAD_INPUT
    except ModuleNotFoundError as error:
        say(f"{sys.executable} has no {error.name}; install it, or set RIFFLE_PYTHON to another")
    except OSError as error:
        say(f"cannot write the output: {error}")
    except KeyboardInterrupt:
        say("interrupted")
    else:
        return 0
    return FAILED

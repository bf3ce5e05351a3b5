"""`riffle report`, which is also `python -m riffle.report`."""

import argparse
import sys
import warnings
from pathlib import Path

from riffle.errors import InputError

FAILED, BAD_INPUT = 1, 2


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("riffle report", description="Turn logs into one HTML page")
    parser.add_argument("sources", nargs="+", type=Path, metavar="LOG_OR_DIR")
    parser.add_argument("-o", "--output", type=Path, metavar="REPORT.html")
    parser.add_argument("--title", metavar="TEXT")
    parser.add_argument("--baseline", metavar="STRATEGY")
    parser.add_argument("--horizon", type=int, metavar="ITEMS")
    parser.add_argument("--export", type=Path, metavar="DIR")
    parser.add_argument("--truth", type=Path, metavar="TRACE.h5")
    parser.add_argument("--skip-unreadable", action="store_true")
    parser.add_argument("--force", action="store_true")
    return parser.parse_args()


def report(arguments: argparse.Namespace) -> Path:
    # Here, so that a missing package gets a message.
    from riffle.report.blocks import Options
    from riffle.report.page import write_report
    from riffle.run_set import RunSet
    from riffle.sources import find_logs

    first, *others = arguments.sources
    found = find_logs(arguments.sources, skip_unreadable=arguments.skip_unreadable)
    runs = RunSet(found.logs, found.problems)
    if others:
        output, title = Path("report.html"), None
    elif first.is_dir():
        output, title = first / "report.html", first.resolve().name
    else:
        output, title = Path(first.stem + ".html"), first.stem
    horizon = Options.horizon if arguments.horizon is None else arguments.horizon
    title = arguments.title or title
    options = Options(
        title, arguments.baseline, horizon, arguments.export, arguments.force, arguments.truth
    )
    path = write_report(runs, arguments.output or output, options)
    if runs.problems:
        say(f"warning: runs that are not complete: {len(runs.problems)}; the report lists them")
    return path


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def say(message: str) -> None:
    print("riffle:", printable(message), file=sys.stderr)


def main() -> int:
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    try:
        print(printable(str(report(parse()))))
    except InputError as error:
        say(str(error))
        return BAD_INPUT
    except ModuleNotFoundError as error:
        say(f"{sys.executable} has no {error.name}; install it, or set RIFFLE_PYTHON to another")
        return FAILED
    except OSError as error:
        say(f"cannot write the report: {error}")
        return FAILED
    except KeyboardInterrupt:
        say("interrupted")
        return FAILED
    return 0


if __name__ == "__main__":
    sys.exit(main())

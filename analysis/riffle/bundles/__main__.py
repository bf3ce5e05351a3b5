"""The two commands. The program has checked their arguments, and has their help."""

import argparse
import signal
import sys
from pathlib import Path

from riffle.terminal import FAILED, exit_status


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m riffle.bundles")
    parser.add_argument("command", choices=["pack", "reproduce"])
    parser.add_argument("source", type=Path)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    for option in ("--inputs", "--include", "--plugin-path"):
        parser.add_argument(option, type=Path, action="append", default=[])
    for flag in ("--hashes-only", "--force", "--yes"):
        parser.add_argument(flag, action="store_true")
    return parser.parse_args()


def main() -> None:
    given = parse()
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    from riffle.bundles.packing import pack
    from riffle.bundles.reproduction import reproduce

    if given.command == "pack":
        pack(
            given.source, given.output, given.inputs, given.include, given.hashes_only, given.force
        )
    elif not reproduce(
        given.source, given.output, given.inputs, given.plugin_path, given.jobs, given.yes
    ):
        sys.exit(FAILED)


if __name__ == "__main__":
    sys.exit(exit_status(main))

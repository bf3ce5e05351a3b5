"""`riffle diff`, which is also `python -m riffle.difference`."""

import argparse
import json
import sys

from riffle.terminal import exit_status


def main() -> None:
    parser = argparse.ArgumentParser("riffle diff", description="Split the gap between two runs")
    parser.add_argument("a", metavar="A.h5")
    parser.add_argument("b", metavar="B.h5")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    from riffle.difference.gap import diff

    found = diff(arguments.a, arguments.b)
    print(json.dumps(found.facts, allow_nan=False) if arguments.json else found, flush=True)


if __name__ == "__main__":
    sys.exit(exit_status(main))

"""Measures the strategies on real and random formulas, and fills in a page."""

import argparse
import sys
from pathlib import Path

import riffle

from experiments.pages import fill_in, markdown
from experiments.rules import on_rules, random_formulas, timing

PARTS = {
    "rules": on_rules.evaluations,
    "rivals": on_rules.rivals,
    "times": timing.times,
    "random": random_formulas.against_optimal,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    add("--page", type=Path, help="the Markdown page whose tables are replaced")
    add("--strategies", nargs="+", default=on_rules.STRATEGIES, help="rules: besides clairvoyant")
    add("--sample", type=positive, default=40, help="rules: items for the integer program")
    add("--rivals-python", default=".pixi/envs/rivals/bin/python", help="rivals: one with Polars")
    add("--repeats", type=positive, default=5, help="times: runs, of which the quickest counts")
    add("--seeds", type=positive, default=9, help="random: problems of each size")
    add("--first-seed", type=positive, default=101, help="random: tune on others, such as 1001")
    options = parser.parse_args()
    try:
        for part in options.parts:
            for name, table in PARTS[part](options):
                print(markdown(table), flush=True)
                if options.page:
                    fill_in(options.page, name, table)
    except (riffle.InputError, riffle.RunError) as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, riffle.InputError) else 1)


if __name__ == "__main__":
    main()

"""Measures the monitor change-odds, and writes the tables of docs/results/change-odds.md."""

import argparse
from pathlib import Path

import odds_delays
import odds_rates
import odds_speed

from experiments.pages import fill_in, markdown

PARTS = {"rates": odds_rates.tables, "delays": odds_delays.tables, "speed": odds_speed.tables}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder for the logs")
    parser.add_argument("page", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    for part in options.parts:
        for name, table in PARTS[part](options.results / part).items():
            print(markdown(table), flush=True)
            fill_in(options.page, name, table)


if __name__ == "__main__":
    main()

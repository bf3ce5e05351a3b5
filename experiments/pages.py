"""Writes the experiments' tables into the pages of docs/results."""

from pathlib import Path

import pandas as pd
from riffle.export import as_text

END = "<!-- end -->"


def markdown(table: pd.DataFrame) -> str:
    headings, rows, numeric = as_text(table)
    rule = ["--:" if right else "---" for right in numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, rule, *rows])


def fill_in(page: Path, name: str, table: pd.DataFrame) -> None:
    """Replaces what follows <!-- NAME -->, up to <!-- end -->. A page need not show every table."""
    before, mark, rest = page.read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
    if mark:
        page.write_text(before + mark + markdown(table) + rest[rest.index(END) :], "utf-8")

"""What riffle.answer and riffle.stream give back."""

import html
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from riffle.log import Log


class Answer(NamedTuple):
    """One item's. The lists hold the names of queries; one that is in none of them is false."""

    item: int
    matches: list[str]
    errors: list[str]
    unknown: list[str]  # skipped under a promise, or shed under overload
    row: Any  # as it was given; None if it was part of a frame


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Each frame is of bools, with a row for each item that was answered and a column for each
    query. A query that is true in none of them is false."""

    matches: pd.DataFrame
    errors: pd.DataFrame
    unknown: pd.DataFrame  # skipped under a promise, or shed under overload
    cost: float  # the mean for an item
    complete: bool  # False if the budget ran out
    summary: str
    output: Path | None

    @property
    def log(self) -> Log | None:
        """None unless an `output` was named."""
        return None if self.output is None else Log(self.output)

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.summary)}</pre>"

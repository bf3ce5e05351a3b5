"""What a report says of a truth that did not fit its run."""

import warnings
from collections.abc import Callable

import pandas as pd

from riffle.positives import UnfitTruthWarning
from riffle.report.blocks import Caution

MOST_REFUSALS = 3


def with_refusals(read: Callable[[], pd.DataFrame]) -> tuple[pd.DataFrame, list[Caution]]:
    """The table, and what to say of any truth that was refused for it."""
    with warnings.catch_warnings(record=True, action="ignore") as raised:
        warnings.simplefilter("always", UnfitTruthWarning)
        table = read()
    causes = [f"{warning.message}." for warning in raised or []]
    if len(causes) > MOST_REFUSALS:
        causes[MOST_REFUSALS:] = [f"A truth was refused {len(causes)} times in all."]
    return table, [Caution(cause) for cause in causes]

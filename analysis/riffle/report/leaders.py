"""Which strategies the report takes for its leaders and its baseline."""

from contextlib import suppress

import pandas as pd

from riffle import tuning
from riffle.errors import InputError
from riffle.run_set import GROUND_TRUTH, RunSet


def swept(runs: RunSet) -> pd.Series:
    """The competing families that were given several values, and how many."""
    given = tuning.values_given(runs.summary().query("~oracle")) if len(runs) else pd.Series()
    return given[given > 1]


def in_order(runs: RunSet) -> list[str]:
    """The ranked strategies, from the cheapest."""
    ranking = runs.ranking()
    if not swept(runs).empty:
        with suppress(InputError):
            ranking = runs.tuned().table
    return list(ranking.dropna(subset="rank")["strategy"])


def fixed_baseline(runs: RunSet, chosen: str | None) -> str | None:
    """The baseline, if the results have no part in choosing it."""
    return GROUND_TRUTH if chosen is None and GROUND_TRUTH in runs.strategies else chosen

"""Chooses each strategy's values on some seeds, and judges the choice on the others.

The least of many noisy means is too low, the more so the more values were tried. Seeds that had no
part in the choice are free of that luck.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from riffle import stats
from riffle.errors import InputError


@dataclass(frozen=True)
class Tuned:
    """`table` is stats.ranking of the chosen strategies on the seeds `judged_on`, with each one's
    `family` and the number of `values` that it was given. `runs` are the rows that decided it."""

    table: pd.DataFrame
    chosen_on: list[int]
    judged_on: list[int]
    runs: pd.DataFrame
    lead: stats.Lead | None

    @property
    def winner(self) -> str | None:
        """The leader, if its lead is significant."""
        return self.lead.first if self.lead and self.lead.significant else None

    def __repr__(self) -> str:
        columns = ["rank", "strategy", "values", "mean", "low", "high"]
        return (
            f"Chosen on seeds {self.chosen_on}, judged on seeds {self.judged_on}\n"
            f"{self.table[columns].to_string(index=False)}\n"
            f"Significant winner: {self.winner or 'none'}"
        )


def values_given(table: pd.DataFrame) -> pd.Series:
    """For each family, how many different strategies bear its name."""
    return table.groupby("family", sort=False)["strategy"].nunique()


def _split(table: pd.DataFrame, choose_on: Iterable[int] | None) -> tuple[list[int], list[int]]:
    seeds = sorted(map(int, table["seed"].unique()))
    if "same_stream" in table and table["same_stream"].any():
        raise InputError("the seeds repeat one stream, so no item is left to judge a choice on")
    if len(seeds) < 2:
        raise InputError("tuning needs a seed to choose on, and another to judge the choice on")
    choosing = set(seeds[: len(seeds) // 2] if choose_on is None else map(int, choose_on))
    if not choosing or not choosing < set(seeds):
        raise InputError(f"choose on some, but not all, of the seeds {seeds}")
    return sorted(choosing), [seed for seed in seeds if seed not in choosing]


def tune(
    table: pd.DataFrame,
    measure: str = "cost",
    settings: Sequence[str] = (),
    choose_on: Iterable[int] | None = None,
) -> Tuned:
    """Of RunSet.summary. A family gets one choice for all the settings: the least mean on the seeds
    `choose_on`, which by default are the lower half."""
    choosing, judging = _split(table, choose_on)
    given = values_given(table)
    chosen = {}
    for family, own in table.groupby("family", sort=False):
        best = own
        if given[family] > 1:
            best = stats.ranking(own[own["seed"].isin(choosing)], measure, settings)[0]
            best = best.dropna(subset="mean")
        if best.empty:
            raise InputError(f'"{family}" has no sound run with {measure} on the seeds {choosing}')
        chosen[best["strategy"].iloc[0]] = family
    held_out = table[table["seed"].isin(judging) & table["strategy"].isin(chosen)]
    if lacking := [name for name in chosen if name not in set(held_out["strategy"])]:
        raise InputError(f'"{lacking[0]}" has no complete run on the seeds {judging}')
    found, used = stats.ranking(held_out, measure, settings)
    found.insert(1, "family", found["strategy"].map(chosen))
    found.insert(3, "values", found["family"].map(given))
    return Tuned(found, choosing, judging, used, stats.lead(found, used, measure, settings))

"""Intervals and paired tests. The seed is the unit: runs that share one are averaged first.

The columns GUARDS of RunSet.summary guard whatever is made of a table that has them. A run with
a `flag` counts in nothing, and a group with a `same_stream` run gets neither an interval nor a p.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from riffle.errors import InputError
from riffle.flags import DEAD
from riffle.hdf5 import Array

CONFIDENCE = 0.95
SIGNIFICANT = 0.05
GUARDS = ["flag", "same_stream"]


def holm(p_values: Any, among: int = 0) -> Array:
    """Holm's step-down correction. NaN marks a test that was not made, and does not count. If the
    results decided which tests to make, `among` is the number that there were to pick from."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    left = max(among, len(order)) - np.arange(len(order))
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * left))
    return adjusted


def _guarded(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """With both guarding columns, and with NaN for the measure of a flagged run."""
    if measure not in table:
        raise InputError(f'there is no measure "{measure}"; there are {", ".join(table.columns)}')
    table = table.assign(flag=table.get("flag", ""), same_stream=table.get("same_stream", False))
    hidden = (table["flag"] != "") & (measure != "error_share")
    return table.assign(**{measure: table[measure].astype(float).mask(hidden)})


def intervals(
    table: pd.DataFrame, measure: str, by: Sequence[str], confidence: float = CONFIDENCE
) -> pd.DataFrame:
    """For each group: `seeds`, the `mean` over them, Student's interval from `low` to `high`, and
    `p` for the two-sided test that the mean is 0. One seed gives neither an interval nor a p."""
    if not 0 < confidence < 1:
        raise InputError(f"the confidence must lie between 0 and 1, not {confidence}")
    keys = list(by) or ["_all"]
    table = _guarded(table, measure)
    values = table.assign(_all=0, _value=table[measure])
    by_seed = values.groupby([*keys, "seed"], sort=False).agg(
        _value=("_value", "mean"), _same=("same_stream", "any")
    )
    groups = by_seed.reset_index().groupby(keys, sort=False)
    found = groups["_value"].agg(seeds="count", mean="mean", error="sem").reset_index()
    mean, error = found["mean"].to_numpy(), found["error"].to_numpy()
    independent = (found["seeds"] > 1) & ~groups["_same"].any().to_numpy()
    freedom = np.where(independent, found["seeds"] - 1, np.nan)
    margin = stdtrit(freedom, (1 + confidence) / 2) * error
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(mean == 0, 0, np.abs(mean) / error)
    found = found.assign(low=mean - margin, high=mean + margin, p=2 * stdtr(freedom, -t))
    return found[[*by, "seeds", "mean", "low", "high", "p"]]


def pair(table: pd.DataFrame, baseline: str, measure: str, settings: Sequence[str]) -> pd.DataFrame:
    """Adds `baseline`, its measure for the same setting and seed; NaN where it has no such run."""
    keys = [*settings, "seed"]
    table = _guarded(table, measure)
    own = table[table["strategy"] == baseline]
    if own.empty:
        known = ", ".join(table["strategy"].unique()) or "none"
        raise InputError(f'no complete run has the strategy "{baseline}"; there are {known}')
    partners = own.groupby(keys, sort=False)[measure].mean()
    known_values = dict(zip(partners.index.to_frame().itertuples(False), partners, strict=True))
    return table.assign(
        baseline=[known_values.get(key, np.nan) for key in table[keys].itertuples(False)]
    )


def seed_differences(
    table: pd.DataFrame, baseline: str, measure: str, settings: Sequence[str], keys: Sequence[str]
) -> pd.DataFrame:
    """For each seed and value of `keys`: the `difference` from the baseline, and its share."""
    pairs = pair(table, baseline, measure, settings).dropna(subset=[measure, "baseline"])
    pairs = pairs[pairs["strategy"] != baseline]
    how = {measure: "mean", "baseline": "mean", "same_stream": "any"}
    seeds = pairs.groupby([*keys, "seed"], sort=False).agg(how).reset_index()
    seeds["difference"] = seeds[measure] - seeds["baseline"]
    seeds["relative"] = seeds["difference"] / seeds["baseline"].where(seeds["baseline"] != 0)
    return seeds


def compare(
    table: pd.DataFrame,
    baseline: str,
    measure: str = "cost",
    settings: Sequence[str] = (),
    by: Sequence[str] | None = None,
    confidence: float = CONFIDENCE,
) -> pd.DataFrame:
    """Each strategy against the baseline, on the runs that share their setting and seed.

    A row for each strategy and each value of `by` (by default, each setting). `difference` is the
    strategy's measure less the baseline's, and `relative` is that as a share of the baseline's.
    `p` is the paired t-test's, and `p_holm` corrects it for all the rows.
    The intervals are not corrected.
    """
    keys = [*(settings if by is None else by), "strategy"]
    seeds = seed_differences(table, baseline, measure, settings, keys)
    found = intervals(seeds, "difference", keys, confidence).rename(columns={"mean": "difference"})
    relative = intervals(seeds, "relative", keys, confidence)
    return found.assign(
        p_holm=holm(found["p"]),
        relative=relative["mean"],
        relative_low=relative["low"],
        relative_high=relative["high"],
    )


def ranking(
    table: pd.DataFrame, measure: str = "cost", settings: Sequence[str] = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The strategies from least to greatest, and the runs that decided it.

    Means over different runs do not compare, so only the settings and seeds that all the ranked
    strategies completed count. One that has too few of them comes last, with `comparable` false and
    the mean of its own runs. Neither it nor an oracle gets a `rank`. `flagged` counts the runs that
    were left out for a flag. Nor is a strategy ranked alone, if its rivals' filters always failed.
    """
    everything = _guarded(table, measure)
    table = everything.dropna(subset=[measure])
    cell = table.groupby([*settings, "seed"], sort=False).ngroup()
    cells = {name: set(own) for name, own in cell.groupby(table["strategy"], sort=False)}
    widest = max(cells.values(), key=len, default=set())
    shared, ranked = widest, []
    for name in sorted(cells, key=lambda name: -len(cells[name])):
        if 2 * len(shared & cells[name]) >= len(widest):
            shared = shared & cells[name]
            ranked.append(name)
    comparable = table["strategy"].isin(ranked)
    used = table[cell.isin(shared) | ~comparable]

    flagged = everything[everything["flag"] != ""]
    found = intervals(pd.concat([used, flagged[flagged[measure].isna()]]), measure, ["strategy"])
    found = found.drop(columns="p")
    found["runs"] = used["strategy"].value_counts().reindex(found["strategy"], fill_value=0).array
    oracles = everything.groupby("strategy")["oracle"].any()
    found["oracle"] = found["strategy"].map(oracles).astype(bool)
    found["comparable"] = found["strategy"].isin(ranked)
    counts = flagged["strategy"].value_counts()
    found["flagged"] = counts.reindex(found["strategy"], fill_value=0).array
    found = found.sort_values(["comparable", "mean"], ascending=[False, True], kind="stable")
    competing = found["mean"].where(found["comparable"] & ~found["oracle"])
    if competing.count() == 1 and (flagged["flag"] == DEAD).any():
        competing *= np.nan
    found.insert(0, "rank", competing.rank(method="min").astype("Int64"))
    return found.reset_index(drop=True), used[used["strategy"].isin(ranked)]


@dataclass(frozen=True)
class Lead:
    """The first of a ranking, its `mean`, and how it compares with the second."""

    first: str
    second: str
    mean: float
    difference: float
    relative: float
    p: float

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANT


def lead(
    found: pd.DataFrame, used: pd.DataFrame, measure: str = "cost", settings: Sequence[str] = ()
) -> Lead | None:
    """Of what `ranking` gave. The data chose the leader, so `p` is corrected for every pair."""
    ranked = found.dropna(subset="rank")
    if len(ranked) < 2:
        return None
    first, second = ranked["strategy"].iloc[:2]
    both = used[used["strategy"].isin([first, second])]
    gap = compare(both, second, measure, settings, by=[]).iloc[0]
    p = float(holm([gap["p"]], among=math.comb(len(ranked), 2))[0])
    return Lead(first, second, ranked["mean"].iloc[0], gap["difference"], gap["relative"], p)

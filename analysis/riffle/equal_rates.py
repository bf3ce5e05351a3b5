"""Ranks monitors at equal rates of false alarms, by interpolating along their thresholds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from riffle import chance, stats, tradeoff
from riffle.errors import InputError
from riffle.tradeoff import CURVE, FAIR_MEASURES, NO_QUIET_RUNS, Threshold

Rates = float | Sequence[float] | None

RATES = (0.5, 2.0)
MEASURES = [*FAIR_MEASURES, "miss_rate"]
# What is said of a curve at a rate. Only the first has measures.
REACHED = "reached"
TOO_FEW = "always fewer false alarms"
TOO_MANY = "always more false alarms"
UNKNOWN = "no runs without a change"
COLUMNS = ["scope", "miss_delay", "rate", "status", "rate_below", "rate_above", "counted_items"]


def _known_rates(curve: pd.DataFrame) -> pd.Series:
    """Rising. Of thresholds with equal rates, as all strict ones have at 0, the quickest stands."""
    known = curve[curve["false_alarms_from"] != NO_QUIET_RUNS]
    ordered = known.sort_values(["false_alarm_rate", "restricted_delay"])
    return ordered["false_alarm_rate"].round(12).drop_duplicates()


def _neighbours(rates: pd.Series, rate: float) -> tuple[str, dict[Any, float]]:
    """Whether a curve reaches the rate, and the weights of the one or two points that give it."""
    if rates.empty:
        return UNKNOWN, {}
    if (equal := np.isclose(rates, rate, rtol=0, atol=1e-11)).any():
        return REACHED, {rates.index[equal][0]: 1.0}
    above = int(np.searchsorted(rates, rate))
    if above in (0, len(rates)):
        return TOO_FEW if above else TOO_MANY, {}
    low, high = rates.iloc[above - 1], rates.iloc[above]
    share = (rate - low) / (high - low)
    return REACHED, {rates.index[above - 1]: 1 - share, rates.index[above]: share}


def _meeting_rates(curves: Sequence[pd.Series]) -> list[float]:
    """RATES, and a rate for each curve that meets no other there but does elsewhere. A monitor
    with one threshold is thus compared at its own rate."""
    spans = np.array([(own.min(), own.max()) for own in curves], float)
    measured = {rate for own in curves for rate in own}
    rates = np.array([*RATES, *sorted(measured, key=lambda rate: abs(rate - 1))])
    reached = (spans[:, :1] <= rates) & (rates <= spans[:, 1:])
    meets = reached * (reached.sum(axis=0) - 1)
    chosen = list(range(len(RATES)))
    for rivals in meets:
        if rivals.any() and not rivals[chosen].any():
            chosen.append(int(rivals.argmax()))
    return sorted(rates[chosen].tolist())


def _blend(points: Sequence[Threshold], weights: dict[Any, float]) -> pd.DataFrame:
    """The weighted sum of the points' measures by seed; NaN for a seed that one of them lacks."""
    each = [points[at].changing.groupby("seed")[MEASURES].mean() * w for at, w in weights.items()]
    if not each:
        return pd.DataFrame(math.nan, pd.Index([0], name="seed"), MEASURES)
    blend: pd.DataFrame = sum(each[1:], each[0])
    return blend


def _ranked(found: pd.DataFrame, blends: list[pd.DataFrame], by: list[str]) -> pd.DataFrame:
    """Adds the measures, the rank, and the paired difference from the first in rank."""
    found = found.join(tradeoff.means([blend.reset_index() for blend in blends], MEASURES))
    contests = found.groupby(by, sort=False)
    found["rank"] = contests["restricted_delay"].rank(method="min").astype("Int64")
    contest = contests.ngroup()
    found = found.iloc[np.lexsort((found["restricted_delay"], contest))]
    first = found.index.to_series().groupby(contest).transform("first")
    behind = {
        row: (blends[row] - blends[best])["restricted_delay"]
        for row, best in first.items()
        if isinstance(row, int) and row != best
    }
    found = found.assign(behind=math.nan, p_holm=math.nan)
    if behind:
        pairs = pd.concat(behind, names=["row"]).reset_index()
        tests = stats.intervals(pairs, "restricted_delay", ["row"]).set_index("row")
        found = found.assign(behind=tests["mean"], p_holm=tests[["p"]].apply(stats.holm)["p"])
    return found.reset_index(drop=True)


def _interpolated(
    scores: pd.DataFrame, settings: Sequence[str], rates: Rates
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    wanted = np.array(RATES if rates is None else rates, float, ndmin=1)
    if not (np.isfinite(wanted) & (wanted >= 0)).all():
        raise InputError(f"a rate of false alarms must be finite and at least 0, not {rates}")
    points = tradeoff.thresholds(scores, settings)
    table = tradeoff.curves_of(points, scores, settings)
    rows, blends = [], []
    for _, part in table.groupby([*settings, "signal"], sort=False):
        curves = [curve for _, curve in part.groupby(CURVE, sort=False)]
        known = [_known_rates(curve) for curve in curves]
        for rate in _meeting_rates(known) if rates is None else dict.fromkeys(wanted.tolist()):
            for curve, own in zip(curves, known, strict=True):
                status, weights = _neighbours(own, rate)
                used = curve.loc[list(weights)]
                enclosing = used["false_alarm_rate"].min(), used["false_alarm_rate"].max()
                name = curve[[*settings, *CURVE, "scope", "miss_delay"]].iloc[0]
                rows.append((*name, rate, status, *enclosing, used["counted_items"].min()))
                blends.append(_blend(points, weights))
    found = pd.DataFrame(rows, columns=[*settings, *CURVE, *COLUMNS])
    found["clock_delay"] = chance.clock_delay(found["rate"], found["miss_delay"])
    return found, blends


def delays_at(scores: pd.DataFrame, settings: Sequence[str], rates: Rates = RATES) -> pd.DataFrame:
    """A row for each setting, `rate` of false alarms for 1,000 items and CURVE, best first. With
    `rates=None`, they are RATES and any others that a setting's curves need in order to meet.

    The measures lie on the straight line between the two thresholds whose rates in the runs without
    a change, `rate_below` and `rate_above`, enclose `rate`: what a coin that chose between the two
    would give. Nothing is extrapolated: unless `status` is "reached", they are NaN and there is no
    `rank`. `behind` is the restricted delay beyond the first's, paired by seed, and `p_holm` tests
    it, corrected for all the rows. `clock_delay` is a blind clock's restricted delay at that rate.
    """
    return _ranked(*_interpolated(scores, settings, rates), [*settings, "signal", "rate"])


def by_seed(scores: pd.DataFrame, settings: Sequence[str], rates: Rates = RATES) -> pd.DataFrame:
    """The measures of `delays_at` in each seed, for paired comparisons. Only where reached."""
    found, blends = _interpolated(scores, settings, rates)
    keys = found.loc[found["status"] == REACHED, [*settings, *CURVE, "rate"]]
    if keys.empty:
        return keys.reindex(columns=[*keys.columns, "seed", *MEASURES])
    seeds = pd.concat(dict(enumerate(blends))).reset_index("seed")
    return keys.join(seeds).reset_index(drop=True)

"""Delay against false alarms, over a sweep of each monitor's threshold."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from riffle import chance
from riffle.errors import InputError
from riffle.stats import intervals

POINT = ["family", "plugin", "signal", "strategy", "monitor"]
CURVE = POINT[:3]
MEASURES = ("false_alarm_rate", "delay", "miss_rate")
FAIR_MEASURES = ("restricted_delay", "skill")
RATES = (0.5, 2.0)
NO_QUIET_RUNS = "changing runs"
# What `delays_at` says of a curve and a rate. Only the first has a delay.
REACHED, TOO_FEW, TOO_MANY, UNKNOWN = (
    "reached",
    "always fewer false alarms",
    "always more false alarms",
    "no runs without a change",
)


class _Point(NamedTuple):
    """One threshold in one setting."""

    keys: dict[str, Any]
    changing: pd.DataFrame
    counted: pd.DataFrame  # the runs in which its false alarms are counted


def _points(scores: pd.DataFrame, settings: Sequence[str]) -> list[_Point]:
    quiet, changing = scores[scores["changes"] == 0], scores[scores["changes"] > 0]
    # An axis such as workload.changed makes runs quiet; on the others they must agree.
    shared = [axis for axis in settings if set(quiet[axis]) & set(changing[axis])]
    calm = dict(iter(quiet.groupby([*shared, *POINT], sort=False)))
    points = []
    for key, runs in changing.groupby([*settings, *POINT], sort=False):
        row = dict(zip([*settings, *POINT], key, strict=True))
        source, label = calm.get(tuple(row[name] for name in [*shared, *POINT])), "same seeds"
        if source is None:
            source, label = runs, NO_QUIET_RUNS
        elif not (apart := source[~source["seed"].isin(runs["seed"])]).empty:
            source, label = apart, "separate seeds"
        points.append(_Point(row | {"false_alarms_from": label}, runs, source))
    return points


def _bounded(measures: Sequence[str]) -> list[str]:
    return [measure + end for measure in measures for end in ("", "_low", "_high")]


def _means(tables: Sequence[pd.DataFrame], measures: Sequence[str]) -> pd.DataFrame:
    """A row for each table, with each measure's mean over seeds and its interval."""
    if not tables:
        return pd.DataFrame(columns=_bounded(measures), dtype=float)
    runs = pd.concat(dict(enumerate(tables)), names=["point"]).reset_index("point")
    each = [intervals(runs, measure, ["point"])[["mean", "low", "high"]] for measure in measures]
    return pd.concat(each, axis=1).set_axis(_bounded(measures), axis=1)


def scope(scores: pd.DataFrame) -> str:
    """What the signals in these rows of `detection.score` are about; empty if there are none."""
    general, signals = scores["all_changed"].sum(), scores["signals"].sum()
    if general == 0:
        return "one filter" if signals else ""
    return "all filters" if general == signals else "both"


def _curves(
    points: Sequence[_Point], scores: pd.DataFrame, settings: Sequence[str]
) -> pd.DataFrame:
    found = pd.DataFrame([p.keys for p in points], columns=[*settings, *POINT, "false_alarms_from"])
    found = found.join(_means([point.counted for point in points], MEASURES[:1]))
    changing = [point.changing for point in points]
    if "restricted_delay" not in scores:  # A table of scores that release 0.1 made.
        return found.join(_means(changing, MEASURES[1:]))
    found = found.join(_means(changing, [*MEASURES[1:], *FAIR_MEASURES]))
    scopes = {curve: scope(own) for curve, own in scores.groupby(CURVE)}
    found["scope"] = [scopes[curve] for curve in found[CURVE].itertuples(index=False, name=None)]
    found["miss_delay"] = np.array([runs["miss_delay"].mean() for runs in changing])
    return found


def tradeoff(scores: pd.DataFrame, settings: Sequence[str]) -> pd.DataFrame:
    """A row for each setting with changes, and each monitor in it. A curve is the rows of one
    CURVE: a plugin swept by a matrix axis, or by several shadows in one run.

    False alarms are counted where nothing changes, if there are such runs, and on other seeds than
    the delays if there are any. `false_alarms_from` says which it was.
    """
    return _curves(_points(scores, settings), scores, settings)


def at_false_alarm_rate(curves: pd.DataFrame, rate: float, settings: Sequence[str]) -> pd.DataFrame:
    """Each curve's point with the most false alarms that stays within `rate` for 1,000 items. The
    choice never looks at delays or misses; of equal points, the first is taken."""
    allowed = curves[curves["false_alarm_rate"] <= rate]
    chosen = allowed.groupby([*settings, *CURVE], sort=False)["false_alarm_rate"].idxmax()
    return allowed.loc[list(chosen)].reset_index(drop=True)


def _neighbours(curve: pd.DataFrame, rate: float) -> tuple[str, dict[Any, float]]:
    """Whether the curve reaches the rate, and the weights of the one or two points that give it."""
    known = curve[curve["false_alarms_from"] != NO_QUIET_RUNS]
    if known.empty:
        return UNKNOWN, {}
    # Of thresholds with equal rates, as all the strict ones have at 0, the quickest stands.
    ordered = known.sort_values(["false_alarm_rate", "restricted_delay"])
    rates = ordered["false_alarm_rate"].drop_duplicates()
    if (equal := np.isclose(rates, rate, rtol=1e-9, atol=0)).any():
        return REACHED, {rates.index[equal][0]: 1.0}
    above = int(np.searchsorted(rates, rate))
    if above in (0, len(rates)):
        return TOO_FEW if above else TOO_MANY, {}
    low, high = rates.iloc[above - 1], rates.iloc[above]
    share = (rate - low) / (high - low)
    return REACHED, {rates.index[above - 1]: 1 - share, rates.index[above]: share}


def _blend(parts: Iterator[tuple[_Point, float]]) -> pd.DataFrame:
    """The weighted sum of the points' measures, for each seed that they all have."""
    measures = [*FAIR_MEASURES, "miss_rate"]
    each = [point.changing.groupby("seed")[measures].mean() * weight for point, weight in parts]
    if not each:
        return pd.DataFrame({"seed": [0], **dict.fromkeys(measures, math.nan)})
    return sum(each[1:], each[0]).reset_index()


def delays_at(
    scores: pd.DataFrame, settings: Sequence[str], rates: float | Sequence[float] = RATES
) -> pd.DataFrame:
    """A row for each setting, `rate` of false alarms for 1,000 items and CURVE, best first.

    The measures lie on the straight line between the two thresholds whose rates in the runs without
    a change, `rate_below` and `rate_above`, enclose `rate`: what a coin that chose between the two
    would give. Nothing is extrapolated: unless `status` is "reached", they are NaN and there is no
    `rank`. `clock_delay` is the restricted delay of a blind clock at that rate.
    """
    wanted = np.atleast_1d(np.asarray(rates, float))
    if not (np.isfinite(wanted) & (wanted >= 0)).all():
        raise InputError(f"a rate of false alarms must be finite and at least 0, not {rates}")
    points = _points(scores, settings)
    curves = _curves(points, scores, settings)
    rows, blends = [], []
    for key, curve in curves.groupby([*settings, *CURVE], sort=False):
        for rate in dict.fromkeys(wanted.tolist()):
            status, weights = _neighbours(curve, rate)
            used = curve["false_alarm_rate"][list(weights)]
            clock = float(chance.clock_delay(rate, curve["miss_delay"].mean()))
            rows.append((*key, curve["scope"].iloc[0], rate, status, used.min(), used.max(), clock))
            blends.append(_blend((points[place], weight) for place, weight in weights.items()))
    about = ["scope", "rate", "status", "rate_below", "rate_above", "clock_delay"]
    found = pd.DataFrame(rows, columns=[*settings, *CURVE, *about])
    found = found.join(_means(blends, [*FAIR_MEASURES, "miss_rate"]))
    contests = found.groupby([*settings, "rate"], sort=False)
    found["rank"] = contests["restricted_delay"].rank(method="min").astype("Int64")
    order = np.lexsort((found["restricted_delay"], contests.ngroup()))
    return found.iloc[order].reset_index(drop=True)

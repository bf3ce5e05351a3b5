"""Delay against false alarms, over a sweep of each monitor's threshold."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from riffle.stats import intervals

POINT = ["family", "plugin", "signal", "strategy", "monitor"]
CURVE = POINT[:3]
MEASURES = ("false_alarm_rate", "delay", "miss_rate")
FAIR_MEASURES = ("restricted_delay", "skill")
NO_QUIET_RUNS = "changing runs"


class Threshold(NamedTuple):
    """One monitor at one threshold, in one setting."""

    keys: dict[str, Any]
    changing: pd.DataFrame
    counted: pd.DataFrame  # the runs in which its false alarms are counted


def thresholds(scores: pd.DataFrame, settings: Sequence[str]) -> list[Threshold]:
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
        points.append(Threshold(row | {"false_alarms_from": label}, runs, source))
    return points


def _bounded(measures: Sequence[str]) -> list[str]:
    return [measure + end for measure in measures for end in ("", "_low", "_high")]


def means(tables: Sequence[pd.DataFrame], measures: Sequence[str]) -> pd.DataFrame:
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


def curves_of(
    points: Sequence[Threshold], scores: pd.DataFrame, settings: Sequence[str]
) -> pd.DataFrame:
    found = pd.DataFrame([p.keys for p in points], columns=[*settings, *POINT, "false_alarms_from"])
    found = found.join(means([point.counted for point in points], MEASURES[:1]))
    changing = [point.changing for point in points]
    if "restricted_delay" not in scores:  # A table of scores that release 0.1 made.
        return found.join(means(changing, MEASURES[1:]))
    found = found.join(means(changing, [*MEASURES[1:], *FAIR_MEASURES]))
    scopes = {curve: scope(own) for curve, own in scores.groupby(CURVE)}
    found["scope"] = [scopes[curve] for curve in found[CURVE].itertuples(index=False, name=None)]
    found["counted_items"] = np.array([point.counted["items"].sum() for point in points], int)
    found["miss_delay"] = np.array([runs["miss_delay"].mean() for runs in changing])
    return found


def tradeoff(scores: pd.DataFrame, settings: Sequence[str]) -> pd.DataFrame:
    """A row for each setting with changes, and each monitor in it. A curve is the rows of one
    CURVE: a plugin swept by a matrix axis, or by several shadows in one run.

    False alarms are counted where nothing changes, if there are such runs, and on other seeds than
    the delays if there are any. `false_alarms_from` says which it was.
    """
    return curves_of(thresholds(scores, settings), scores, settings)


def at_false_alarm_rate(curves: pd.DataFrame, rate: float, settings: Sequence[str]) -> pd.DataFrame:
    """Each curve's point with the most false alarms that stays within `rate` for 1,000 items. The
    choice never looks at delays or misses; of equal points, the first is taken."""
    allowed = curves[curves["false_alarm_rate"] <= rate]
    chosen = allowed.groupby([*settings, *CURVE], sort=False)["false_alarm_rate"].idxmax()
    return allowed.loc[list(chosen)].reset_index(drop=True)

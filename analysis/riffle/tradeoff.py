"""Delay against false alarms, over a sweep of each monitor's threshold."""

from collections.abc import Sequence

import pandas as pd

from riffle.stats import intervals

POINT = ["family", "plugin", "signal", "strategy", "monitor"]
CURVE = POINT[:3]
MEASURES = ("false_alarm_rate", "delay", "miss_rate")


def tradeoff(scores: pd.DataFrame, settings: Sequence[str]) -> pd.DataFrame:
    """A row for each setting with changes, and each monitor in it. A curve is the rows of one
    CURVE: a plugin swept by a matrix axis, or by several shadows in one run.

    False alarms are counted where nothing changes, if there are such runs, and on other seeds than
    the delays if there are any. `false_alarms_from` says which it was.
    """
    quiet, changing = scores[scores["changes"] == 0], scores[scores["changes"] > 0]
    # An axis such as workload.changed makes runs quiet; on the others they must agree.
    shared = [axis for axis in settings if set(quiet[axis]) & set(changing[axis])]
    calm = dict(iter(quiet.groupby([*shared, *POINT], sort=False)))
    rows = []
    for key, runs in changing.groupby([*settings, *POINT], sort=False):
        row = dict(zip([*settings, *POINT], key, strict=True))
        source, label = calm.get(tuple(row[name] for name in [*shared, *POINT])), "same seeds"
        if source is None:
            source, label = runs, "changing runs"
        elif not (apart := source[~source["seed"].isin(runs["seed"])]).empty:
            source, label = apart, "separate seeds"
        rows.append((row | {"false_alarms_from": label}, runs, source))
    if not rows:
        bounds = [measure + end for measure in MEASURES for end in ("", "_low", "_high")]
        return pd.DataFrame(columns=[*settings, *POINT, "false_alarms_from", *bounds])

    found = pd.DataFrame([row for row, _, _ in rows])
    measured = pd.concat({place: runs for place, (_, runs, _) in enumerate(rows)}, names=["point"])
    counted = pd.concat({place: runs for place, (_, _, runs) in enumerate(rows)}, names=["point"])
    for measure, runs in zip(MEASURES, (counted, measured, measured), strict=True):
        each = intervals(runs.reset_index("point"), measure, ["point"])
        found[measure] = each["mean"]
        found[f"{measure}_low"], found[f"{measure}_high"] = each["low"], each["high"]
    return found


def at_false_alarm_rate(curves: pd.DataFrame, rate: float, settings: Sequence[str]) -> pd.DataFrame:
    """Each curve's point with the most false alarms that stays within `rate` for 1,000 items. The
    choice never looks at delays or misses; of equal points, the first is taken."""
    allowed = curves[curves["false_alarm_rate"] <= rate]
    chosen = allowed.groupby([*settings, *CURVE], sort=False)["false_alarm_rate"].idxmax()
    return allowed.loc[list(chosen)].reset_index(drop=True)

"""The paper's measures, each as a value for every setting and seed."""

import math
from typing import Any

import pandas as pd
from riffle import Log, Runs, costs, detection, stats

Batches = dict[str, Runs]
# Indexed by case and then by seed.
Samples = Any

TIMING = "workload.timing"
RANGE = "workload.selectivity"
CHANGED = "workload.changed"
PCA200, PCA160, RV160 = "filada (window = 200)", "filada (window = 160)", "filada-rv"


def by_strategy(runs: Runs, table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A column for each strategy, and a row for each setting and seed."""
    # Not unstack(sort=False): pandas 2.3 then puts values under the wrong labels.
    groups = table.set_index([*runs.setting_axes, "seed"]).groupby("strategy", sort=False)
    return pd.DataFrame({name: own[measure] for name, own in groups})


def cost(runs: Runs, measure: str = "balanced") -> pd.DataFrame:
    return by_strategy(runs, runs.summary(), measure)


def excess(table: pd.DataFrame, strategy: str, baseline: str) -> Samples:
    """What the strategy costs beyond the baseline, as a share of it."""
    return table[strategy] / table[baseline] - 1


def interval(samples: Samples, confidence: float = stats.CONFIDENCE) -> pd.DataFrame:
    """A row for each case."""
    table = samples.rename("value").reset_index()
    cases = [name for name in table.columns if name not in ("seed", "value")]
    found = stats.intervals(table, "value", cases, confidence)
    return found.set_index(cases) if cases else found


def evaluations(runs: Runs) -> pd.DataFrame:
    """For an item after calibration, which the paper does not count. Every filter costs 1."""
    table = runs.summary()
    after = table["items"] - [log.config["calibrate"] for log in runs]
    table["counted"] = (table["answer_cost"] + table["probe_cost"]) * table["items"] / after
    return by_strategy(runs, table, "counted")


def alarms(runs: Runs) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A run's false alarms; and 1 for a false dismissal, when it detected no change at all."""
    scores = runs.detection()
    scores["dismissal"] = (scores["detected"] == 0).astype(float)
    return by_strategy(runs, scores, "false_alarms"), by_strategy(runs, scores, "dismissal")


def _adaption(log: Log) -> tuple[int, int] | None:
    """The items of the update that answered a synchronous change, if one did."""
    change = costs.stages(log)["varying"][0]
    made = log.arrays("decisions", ["item", "kind"])
    starts = made["item"][made["kind"] == b"update-start"]
    ends = made["item"][made["kind"] == b"update-end"]
    for start, end in zip(starts, ends, strict=False):
        if change <= start <= change + detection.HORIZON:
            return int(start), int(end) + 1
    return None


def around_adaption(runs: Runs, baseline: str) -> tuple[Samples, Samples]:
    """FilAda's excess over the baseline on the items of that update, and on all those after it."""
    keys = runs.keys().assign(log=list(runs))  # type: ignore[arg-type]
    logs = by_strategy(runs, keys, "log")
    rows = []
    for own, other in zip(logs["filada"], logs[baseline], strict=True):
        if (span := _adaption(own)) is None:
            rows.append([math.nan, math.nan])
            continue
        paid, base = costs.cost_curve(own), costs.cost_curve(other)
        rows.append([paid.mean(*s) / base.mean(*s) - 1 for s in (span, (span[1], own.items))])
    found = pd.DataFrame(rows, logs.index, ["during", "after"])
    return found["during"], found["after"]

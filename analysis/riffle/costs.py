"""What a run paid: in all, by stage, by purpose and by plugin. Costs are means for an item."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riffle.hdf5 import Array
from riffle.log import Log

STAGES = ("initial", "varying", "stable")
PURPOSES = ("answer_cost", "probe_cost", "calibration_cost")
PROBE = 1
MEASURES = (
    "cost",
    *PURPOSES,
    "orderer_probe_cost",
    "updater_probe_cost",
    "evaluations",
    *STAGES,
    "balanced",
)


@dataclass(frozen=True)
class CostCurve:
    """The cost so far: `spent[i]` was paid for the items before `edges[i]`."""

    edges: Array
    spent: Array

    @property
    def items(self) -> int:
        return int(self.edges[-1])

    def mean(self, start: int, stop: int) -> float:
        """For the items from `start` up to `stop`. A window that they cut is shared pro rata."""
        stop = min(stop, self.items)
        if stop <= start:
            return math.nan
        before, after = np.interp([start, stop], self.edges, self.spent)
        return float(after - before) / (stop - start)

    def binned(self, bins: int) -> tuple[Array, Array]:
        """The edges of at most `bins` spans, and the mean cost in each."""
        stride = max(1, math.ceil((len(self.edges) - 1) / bins))
        picks = np.unique(np.append(np.arange(0, len(self.edges), stride), len(self.edges) - 1))
        return self.edges[picks], np.diff(self.spent[picks]) / np.diff(self.edges[picks])


def cost_curve(log: Log, *, by_window: bool = False) -> CostCurve:
    """Item by item where the log has /items, else window by window."""
    if not by_window and log.has("items"):
        cost = log.arrays("items", ["cost"])["cost"]
        return CostCurve(np.arange(len(cost) + 1), np.append(0, np.cumsum(cost)))
    windows = log.arrays("windows", ["stop", "cost"])
    return CostCurve(np.append(0, windows["stop"]), np.append(0, np.cumsum(windows["cost"])))


def stages(log: Log) -> dict[str, tuple[int, int]]:
    """The first item and the stop of each stage; empty if the workload logged none."""
    if not log.has("truth/varying"):
        return {}
    varying = log.arrays("truth/varying", ["item", "stop"])
    if len(varying["item"]) == 0:
        return {"initial": (0, log.items)}
    start, stop = (min(int(varying[name][0]), log.items) for name in ("item", "stop"))
    return {"initial": (0, start), "varying": (start, stop), "stable": (stop, log.items)}


def by_stage(log: Log) -> pd.DataFrame:
    """A row for each stage. `exact` is false where a stage cuts a window of a log without items."""
    with log.kept_open():
        curve, spans = cost_curve(log), stages(log)
    rows = [
        (stage, start, stop, curve.mean(start, stop), np.isin([start, stop], curve.edges).all())
        for stage, (start, stop) in spans.items()
    ]
    return pd.DataFrame(rows, columns=["stage", "start", "stop", "cost", "exact"])


def probes_by_plugin(log: Log) -> pd.DataFrame:
    """What the probes of each plugin that may ask for them cost, in all and for an item."""
    if log.has("evaluations"):
        paid, items = np.zeros(len(log.plugins)), log.items
        for chunk in log.chunks("evaluations", ["purpose", "plugin", "cost"]):
            probes = chunk["purpose"] == PROBE
            paid += np.bincount(chunk["plugin"][probes], chunk["cost"][probes], len(paid))
    else:
        windows = log.arrays("windows", ["stop", "probe_cost", "orderer_probe_cost"])
        by_orderer = windows["orderer_probe_cost"].sum()
        by_role = {"orderer": by_orderer, "updater": windows["probe_cost"].sum() - by_orderer}
        paid = np.array([by_role.get(plugin.role, 0.0) for plugin in log.plugins])
        items = windows["stop"].max(initial=0)
    rows = [
        (plugin.label, plugin.role, total, total / items if items else math.nan)
        for plugin, total in zip(log.plugins, paid, strict=True)
        if total > 0 or plugin.role in ("orderer", "updater")
    ]
    return pd.DataFrame(rows, columns=["plugin", "role", "total", "probe_cost"])


def summarise(log: Log) -> dict[str, float]:
    """Every one of MEASURES, over the log's whole windows; NaN where one does not apply."""
    summed = ["cost", *PURPOSES, "orderer_probe_cost", "evaluations"]
    with log.kept_open():
        windows = log.arrays("windows", ["stop", *summed])
        spans = stages(log)
        curve = CostCurve(np.append(0, windows["stop"]), np.append(0, np.cumsum(windows["cost"])))
        if not {start for start, _ in spans.values()} <= set(curve.edges.tolist()):
            curve = cost_curve(log)
    items = int(windows["stop"].max(initial=0))
    found = {name: float(windows[name].sum()) / items if items else math.nan for name in summed}
    found["updater_probe_cost"] = found["probe_cost"] - found["orderer_probe_cost"]
    for stage in STAGES:
        found[stage] = curve.mean(*spans.get(stage, (0, 0)))
    # FilAda's footnote 8 gives the items during and after the change equal weight.
    found["balanced"] = (found["varying"] + found["stable"]) / 2
    return found

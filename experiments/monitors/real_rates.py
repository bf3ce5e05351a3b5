"""The alarms that `change-odds` raises on a real stream to which no drift was added."""

from pathlib import Path
from typing import Any

import pandas as pd
from riffle import Log, detection, stats

from experiments.leaderboard.measure import batch
from experiments.monitors.cells import with_margin
from experiments.monitors.streams import SETTINGS, Real

ASKED_RATES = (0.1, 0.5, 2.0)
# Each updater, and whether the starting selectivities are the whole recording's.
USES = (("frozen", True), ("frozen", False), ("influence", True))


def alarm_rate(log: Log) -> pd.DataFrame:
    alarms = sum(len(own.item) for own in detection.signals(log) if own.signal == "alarm")
    return pd.DataFrame({"rate": [1000 * alarms / log.items]})


def real_rates(stream: Real, folder: Path) -> pd.DataFrame:
    """Alarms in 1,000 items. The real order is one stream, and so has no interval."""
    known = {name: {"selectivity": s} for name, s in stream.selectivities.items()}
    orders = {"redrawn": ("redraw", SETTINGS["seeds"]["quiet"]), "real": ("trace", [1])}
    rows = []
    for order, (plugin, seeds) in orders.items():
        for updater, told in USES:
            strategies = [
                {
                    "name": f"asked for {rate:g}",
                    "monitors": [{"plugin": "change-odds", "false_alarms": rate}],
                    "updater": updater,
                }
                for rate in ASKED_RATES
            ]
            experiment: dict[str, Any] = {
                "log": "windows",
                "workload": {"plugin": plugin, "path": stream.trace},
                "filters": known if told else {},
                "queries": stream.queries,
                "matrix": {"strategy": strategies, "seed": seeds},
            }
            runs = batch(experiment, folder / f"{order}-{updater}-{'told' if told else 'untold'}")
            found = stats.intervals(runs.collect(alarm_rate), "rate", ["strategy"])
            row = {"order": order, "updater": f"`{updater}`", "told": "yes" if told else "no"}
            for name, own in found.set_index("strategy").sort_index().iterrows():
                row[str(name)] = with_margin(own["mean"], own["high"], digits=2)
            rows.append(row)
    return pd.DataFrame(rows)

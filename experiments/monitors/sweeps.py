"""Scores every shipped monitor at many thresholds, as shadows that all see the same outcomes."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from riffle.launch import find_program

from experiments.leaderboard.measure import batch
from experiments.monitors.streams import SETTINGS, Stream, Table

POINTS = 8
ZOOMS = 2
# The pilot is short, so the thresholds that it keeps reach well past the rates that are compared.
FEW_ALARMS, MANY_ALARMS = min(SETTINGS["rates"]) / 3, max(SETTINGS["rates"]) * 2

Shadows = dict[str, Table]  # each monitor's entry, by its label


def shipped_monitors() -> list[str]:
    shipped_only = os.environ | {"RIFFLE_PLUGIN_PATH": ""}
    listing = subprocess.check_output([find_program(), "plugins", "--json"], env=shipped_only)
    return [plugin["name"] for plugin in json.loads(listing) if plugin["role"] == "monitor"]


def as_shadows(shadows: Mapping[str, Table], name: str = "shadows") -> Table:
    """The strategy `na`, watched by these monitors."""
    monitors = [entry | {"id": label, "shadow": True} for label, entry in shadows.items()]
    return {"name": name, "updater": "frozen", "monitors": monitors}


def spread(plugin: str, parameters: Table) -> Shadows:
    """From the strictest threshold to the loosest, in equal ratios."""
    for key, ends in parameters.items():
        if isinstance(ends, list):
            strict, loose = ends
            values = (type(strict)(float(f"{v:.4g}")) for v in np.geomspace(strict, loose, POINTS))
            entries = ({"plugin": plugin} | parameters | {key: v} for v in dict.fromkeys(values))
            return {f"{plugin}-{i}": entry for i, entry in enumerate(entries)}
    return {plugin: {"plugin": plugin} | parameters}


def scores(stream: Stream, monitors: Mapping[str, Table], seeds: str, folder: Path) -> pd.DataFrame:
    """Each monitor has its own runs, so that rebuilding one repeats only those."""
    experiment = stream.experiment(SETTINGS["seeds"][seeds], changing=seeds == "changing")
    experiment["matrix"]["strategy"] = [
        as_shadows(spread(plugin, parameters), plugin) for plugin, parameters in monitors.items()
    ]
    return batch(experiment, folder).detection()


def zoomed(values: Sequence[float], rates: Sequence[float]) -> list[float]:
    """The range from the last threshold with few false alarms to the first with many."""
    many = (i for i, rate in enumerate(rates) if rate > MANY_ALARMS)
    loose = max(1, min(many, default=len(values) - 1))
    strict = max((i for i, rate in enumerate(rates[:loose]) if rate < FEW_ALARMS), default=0)
    return [values[strict], values[loose]]


def find_thresholds(stream: Stream, folder: Path) -> dict[str, Table]:
    """Each monitor's parameters, with its range narrowed on runs with no change."""
    monitors = {name: dict(SETTINGS["monitors"].get(name, {})) for name in shipped_monitors()}
    for zoom in range(ZOOMS):
        pilot = scores(stream, monitors, "pilot", folder / f"pilot-{zoom}")
        rates = pilot.groupby("monitor")["false_alarm_rate"].mean()
        for plugin, parameters in monitors.items():
            tried = spread(plugin, parameters)
            for key, ends in parameters.items():
                if isinstance(ends, list) and len(tried) > 1:
                    values = [entry[key] for entry in tried.values()]
                    parameters[key] = zoomed(values, rates[list(tried)].tolist())
    return monitors

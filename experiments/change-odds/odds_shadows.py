"""Runs many monitors as shadows of one strategy, so that all see the same outcomes."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from experiments.leaderboard.measure import batch

Table = dict[str, Any]
Shadows = Mapping[str, Table]  # each monitor's entry, by its label


def odds_label(rate: float) -> str:
    return f"odds-{rate}".replace(".", "_")


def change_odds(rates: Iterable[float]) -> dict[str, Table]:
    return {odds_label(rate): {"plugin": "change-odds", "false_alarms": rate} for rate in rates}


def scores(experiment: Table, shadows: Shadows, seeds: range, folder: Path) -> pd.DataFrame:
    """On the workload `synthetic`, under the strategy `na` unless the experiment amends it."""
    monitors = [entry | {"id": label, "shadow": True} for label, entry in shadows.items()]
    strategy = {"name": "shadows", "updater": "frozen", "monitors": monitors}
    whole = experiment | {
        "log": "windows",
        "workload": experiment["workload"] | {"plugin": "synthetic"},
        "strategy": strategy | experiment.get("strategy", {}),
        "matrix": {"seed": list(seeds)},
    }
    place = folder.with_name(re.sub(r"\W+", "-", folder.name))
    found = batch(whole, place, jobs=1).detection()
    return found[found["monitor"].isin(list(shadows))]

"""What each monitor saves in cost when an updater acts on it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from riffle import stats

from experiments.leaderboard.measure import batch
from experiments.monitors.cells import with_margin
from experiments.monitors.streams import SETTINGS, Stream, Table

UPDATERS = ("influence", "resample")
# Updaters that listen to no monitor, for scale.
REFERENCES = {"tracker": "`tracker`, which needs none", "oracle": "`gt`, told the truth"}


def savings(stream: Stream, monitors: Mapping[str, Table], folder: Path) -> pd.DataFrame:
    """Percent of the cost of `na`, with a row for each monitor and a column for each updater."""
    rows = {f"`{plugin}`": [entry] for plugin, entry in sorted(monitors.items())}
    rows["none"] = []
    names = {(row, own): f"{row.strip('`')} + {own}" for row in rows for own in UPDATERS}
    strategies: list[Any] = ["na", *({"name": own, "updater": own} for own in REFERENCES)]
    strategies += [
        {"name": name, "monitors": rows[row], "updater": updater}
        for (row, updater), name in names.items()
    ]
    experiment = stream.experiment(SETTINGS["seeds"]["changing"], changing=True)
    experiment["matrix"]["strategy"] = strategies
    paired = stats.pair(batch(experiment, folder).summary(), "na", "cost", [])
    paired["saved"] = 100 * (1 - paired["cost"] / paired["baseline"])
    saved = stats.intervals(paired, "saved", ["strategy"]).set_index("strategy")

    names |= {(row, own): name for name, row in REFERENCES.items() for own in UPDATERS}
    cells: dict[str, dict[str, str]] = {own: {} for own in UPDATERS}
    for (row, updater), name in names.items():
        cells[updater][row] = with_margin(saved["mean"][name], saved["high"][name], digits=1)
    return pd.DataFrame(cells)

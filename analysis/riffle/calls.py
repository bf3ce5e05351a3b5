"""The calls of the filters and features that have `calls`."""

from typing import Any

import pandas as pd

from riffle.log import Log

SUMMED = ["items", "attempts", "errors", "remembered", "seconds", "cost"]
COLUMNS = ["kind", "name", "calls", "mean_batch", *SUMMED]
# They depend on what earlier runs left to be remembered, so equal runs may differ in them.
UNREPEATABLE = {("calls", "attempts"), ("calls", "remembered")}


def totals(log: Log) -> pd.DataFrame:
    """A row for each filter and feature that was called; none for a log without /calls.

    `calls`, `mean_batch`, `items` and `cost` count remembered results too, so they compare between
    runs. `attempts` and `seconds` are the work that this run did.
    """
    rows = []
    with log.kept_open():
        for kind in ("filter", "feature") if log.has("calls") else ():
            names = log.table(f"{kind}s", ["name"])["name"]
            made = log.table("calls", [kind, *SUMMED])
            for index, own in made[made[kind] >= 0].groupby(kind):
                sums = (own[column].sum() for column in SUMMED)
                rows.append((kind, names[index], len(own), own["items"].mean(), *sums))
    return pd.DataFrame(rows, columns=COLUMNS)


def settings(log: Log) -> dict[str, dict[str, Any]]:
    """The `calls` of each filter and feature that the experiment gives them, by name."""
    entries = {**log.config.get("filters", {}), **log.config.get("features", {})}
    # A plugin's own parameter of that name is never a table.
    return {
        name: own["calls"] for name, own in entries.items() if isinstance(own.get("calls"), dict)
    }


def are_concurrent(log: Log) -> bool:
    """Whether calls could end in any order, so that only the run's answers repeat."""
    overlap = any(own.get("concurrent", 1) > 1 for own in settings(log).values())
    return overlap and log.config.get("in_flight", 1) > 1

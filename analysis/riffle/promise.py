"""What runs under [promise] saved, and what they gave up."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from riffle.errors import InputError
from riffle.log import Log
from riffle.positives import Truth, answered_everything, true_matches, warning_if_unfit
from riffle.run_set import RunSet

ALL = "(all)"


def has_recall(log: Log) -> bool:
    """Whether it ran under a promise, and was closed by its own run."""
    return "promise" in log.config and log.has("recall") and log.rows("recall") > 0


def recall(log: Log, truth: Truth | None = None) -> pd.DataFrame:
    """/recall with the queries' names, and a last row for all together.

    `true_recall` is NaN without a truth: a trace, or a full log with exact answers. By default it
    is the trace that the run replayed.
    """
    if not has_recall(log):
        raise InputError(f"{log.path} has no recall: it had no [promise], or its run was killed")
    table = log.table("recall").astype({"starved": bool, "too_rare": bool})
    table["query"] = [*log.table("queries", ["name"])["name"], ALL]
    counts = true_matches(log, truth)
    true = np.nan if counts is None else np.append(counts, counts.sum())
    table["true_recall"] = (
        (table["matches"] / true)
        .mask(table["skips"] == 0, 1.0)
        .mask(np.broadcast_to(true == 0, len(table)), 1.0)
    )
    return table


def saving_by_first_items(log: Log) -> float:
    """Against the items before the first skip, calibration aside. NaN without a full log, or if
    the queries differ from item to item."""
    if not log.has("skips") or log.has("applicable"):
        return np.nan
    if not log.rows("skips"):
        return 0.0
    first_skip = log.arrays("skips", ["item"], slice(1))["item"].min(initial=log.items)
    costs, start = log.arrays("items", ["cost"])["cost"], int(log.config.get("calibrate", 0))
    exact = costs[start:first_skip]
    return float(1 - costs[start:].mean() / exact.mean()) if exact.sum() > 0 else np.nan


def summary(runs: RunSet, truth: Truth | None = None) -> pd.DataFrame:
    """`runs.summary()` of the runs with a gate, and with these columns added.

    `saving` is against the cheapest exact run of the same setting and seed, whatever its promise;
    NaN without one. Such a run is also the truth, unless one is given. `guaranteed` and
    `least_true_recall` are of the worst query under "each", and of all together under "pooled".
    """
    table = runs.summary()
    shared = [axis for axis in runs.setting_axes if axis.partition(".")[0] != "promise"]
    streams = list(table[[*shared, "seed"]].itertuples(index=False))
    exact = defaultdict(list)
    for place in table.query("~oracle and flag == ''").sort_values("cost").index:
        if runs[place].promised_recall is None:
            exact[streams[place]].append(place)
    rows = {}
    for place, log in enumerate(runs):
        if log.promised_recall is None:
            continue
        peers = exact[streams[place]]
        least = table["cost"][peers[0]] if peers else np.nan
        rows[place] = {
            "promised": log.promised_recall,
            "saving": 1 - table["cost"][place] / least if least > 0 else np.nan,
            **_measures(log, _recall_among(log, truth, [runs[peer] for peer in peers])),
        }
    return table.join(pd.DataFrame.from_dict(rows, orient="index"), how="inner")


def _recall_among(log: Log, truth: Truth | None, peers: list[Log]) -> pd.DataFrame:
    if truth is None and (whole := next(filter(answered_everything, peers), None)):
        with warning_if_unfit():
            return recall(log, whole)
    return recall(log, truth)


def _measures(log: Log, table: pd.DataFrame) -> dict[str, Any]:
    queries, together = table.iloc[:-1], table.iloc[-1]
    promised = table.iloc[-1:] if log.config["promise"]["scope"] == "pooled" else queries
    return {
        "skipped": together["skips"] / max(together["answers"], 1),
        "guaranteed": promised["guaranteed"].min(),
        "estimate": together["estimate"],
        "true_recall": together["true_recall"],
        "least_true_recall": promised["true_recall"].min(skipna=False),
        "starved": queries["starved"].sum(),
        "too_rare": queries["too_rare"].sum(),
    }

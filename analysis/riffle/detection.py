"""Scores a run's signals against the true changes.

The first signal within `horizon` items of a change detects it, later ones within the horizon are
duplicates, and the rest are false. A signal about one filter answers only that filter's changes;
`all-changed` answers every filter's. Suspicions are scored apart from alarms, by the same rule.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riffle.errors import InputError
from riffle.hdf5 import Array, Columns
from riffle.log import Log, Plugin

HORIZON = 400
VERDICTS = ("detection", "duplicate", "false")
DETECTION, DUPLICATE, FALSE = range(3)
EVERY_FILTER = -1
SCORE_COLUMNS = [
    "monitor",
    "plugin",
    "shadow",
    "signal",
    "signals",
    "duplicates",
    "false_alarms",
    "false_alarm_rate",
    "changes",
    "detected",
    "missed",
    "censored",
    "miss_rate",
    "delay",
]


@dataclass(frozen=True)
class Signals:
    """One plugin's alarms, or its suspicions, in the order raised."""

    source: Plugin
    signal: str
    item: Array
    filter: Array


@dataclass(frozen=True)
class Matching:
    verdicts: Array  # for each signal, an index into VERDICTS
    delays: Array  # for each change; NaN if it was not detected


def has_truth(log: Log) -> bool:
    return log.has("truth/changes")


def true_changes(log: Log) -> Columns:
    if not has_truth(log):
        raise InputError(
            f"{log.path} has no /truth/changes, so its signals cannot be scored; "
            "use a workload that logs its changes, such as synthetic"
        )
    return log.arrays("truth/changes", ["item", "filter", "duration"])


def signals(log: Log) -> Iterator[Signals]:
    """Both kinds for every monitor, even a silent one, and for any other plugin that signalled."""
    made = log.arrays("decisions", ["item", "plugin", "kind", "filter"])
    everything = made["kind"] == b"all-changed"
    kinds = {
        "alarm": everything | (made["kind"] == b"changed"),
        "suspicion": made["kind"] == b"suspect",
    }
    filters = np.where(everything, EVERY_FILTER, made["filter"])
    for index, plugin in enumerate(log.plugins):
        chosen = {signal: rows & (made["plugin"] == index) for signal, rows in kinds.items()}
        if plugin.role == "monitor" or any(rows.any() for rows in chosen.values()):
            for signal, rows in chosen.items():
                yield Signals(plugin, signal, made["item"][rows], filters[rows])


def match(items: Array, filters: Array, changes: Columns, horizon: int) -> Matching:
    """Applies the rule above to signals in the order raised. The horizon of a change that takes
    time runs from its end, and its delay from its start."""
    if horizon < 0:
        raise InputError(f"the horizon must be at least 0 items, not {horizon}")
    count, begins = len(items), changes["item"].astype(np.int64)
    verdicts, delays = np.full(count, FALSE), np.full(len(begins), math.nan)
    if count == 0 or len(begins) == 0:
        return Matching(verdicts, delays)

    # Sorted by filter and then item, the signals that answer a change are one run of rows.
    span = int(max(items.max(), begins.max())) + 1
    ends = np.minimum(begins + changes["duration"] + min(horizon, span), span - 1)
    keys = filters.astype(np.int64) * span + items
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    first = np.full(len(begins), count)
    cover = np.zeros(count + 1, np.int64)
    for about in (changes["filter"].astype(np.int64), EVERY_FILTER):
        low = np.searchsorted(keys, about * span + begins, "left")
        high = np.searchsorted(keys, about * span + ends, "right")
        cover += np.bincount(low, minlength=count + 1) - np.bincount(high, minlength=count + 1)
        answered = low < high
        first[answered] = np.minimum(first[answered], order[low[answered]])

    detected = first < count
    verdicts[order[np.cumsum(cover[:-1]) > 0]] = DUPLICATE
    verdicts[first[detected]] = DETECTION
    delays[detected] = items[first[detected]] - begins[detected]
    return Matching(verdicts, delays)


def _censored(log: Log, changes: Columns, horizon: int) -> Array:
    """The changes whose horizon the log does not reach. Counting only the detected among them would
    flatter the monitor, so none is scored."""
    ends = changes["item"] + changes["duration"]
    censored: Array = ends >= log.items - min(horizon, log.items)
    return censored


def _matchings(log: Log, horizon: int) -> tuple[Columns, list[tuple[Signals, Matching]]]:
    with log.kept_open():
        changes = true_changes(log)
        return changes, [(s, match(s.item, s.filter, changes, horizon)) for s in signals(log)]


def classify(log: Log, horizon: int = HORIZON) -> pd.DataFrame:
    """A row for each alarm and suspicion, with its verdict."""
    rows = [
        (raised.source.label, raised.signal, item, about, VERDICTS[verdict])
        for raised, found in _matchings(log, horizon)[1]
        for item, about, verdict in zip(raised.item, raised.filter, found.verdicts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["monitor", "signal", "item", "filter", "verdict"])


def outcomes(log: Log, horizon: int = HORIZON) -> pd.DataFrame:
    """A row for each monitor, kind of signal and true change: detected, missed or censored."""
    changes, matchings = _matchings(log, horizon)
    rows = []
    for raised, found in matchings:
        scored = np.where(np.isnan(found.delays), "missed", "detected")
        outcome = np.where(_censored(log, changes, horizon), "censored", scored)
        each = zip(changes["item"], changes["filter"], outcome, found.delays, strict=True)
        rows += [(raised.source.label, raised.signal, *change) for change in each]
    return pd.DataFrame(rows, columns=["monitor", "signal", "item", "filter", "outcome", "delay"])


def score_rows(log: Log, horizon: int = HORIZON) -> list[tuple[Any, ...]]:
    """The rows of `score` for both kinds of signal, without the cost of a DataFrame."""
    changes, matchings = _matchings(log, horizon)
    rows = []
    for raised, found in matchings:
        _, duplicates, false = np.bincount(found.verdicts, minlength=len(VERDICTS)).tolist()
        cut_short = _censored(log, changes, horizon)
        delays = found.delays[~np.isnan(found.delays) & ~cut_short]
        censored = int(cut_short.sum())
        scored = len(found.delays) - censored
        rows.append(
            (
                raised.source.label,
                raised.source.name,
                raised.source.shadow,
                raised.signal,
                len(raised.item),
                duplicates,
                false,
                1000 * false / log.items if log.items else math.nan,
                len(found.delays),
                len(delays),
                scored - len(delays),
                censored,
                1 - len(delays) / scored if scored else math.nan,
                float(delays.mean()) if len(delays) else math.nan,
            )
        )
    return rows


def drop_unused_signals(scores: pd.DataFrame, monitor: list[str]) -> pd.DataFrame:
    """Keeps the kinds of signal that each monitor ever raised; alarms, for a silent one."""
    raised = scores.groupby([*monitor, "signal"])["signals"].transform("sum") > 0
    silent = scores.groupby(monitor)["signals"].transform("sum") == 0
    return scores[raised | (silent & (scores["signal"] == "alarm"))].reset_index(drop=True)


def score(log: Log, horizon: int = HORIZON) -> pd.DataFrame:
    """A row for each monitor and kind of signal. `false_alarm_rate` is for 1,000 items, `missed`
    counts the false dismissals, and `delay` is the mean over the changes detected."""
    scores = pd.DataFrame(score_rows(log, horizon), columns=SCORE_COLUMNS)
    return drop_unused_signals(scores, ["monitor"])

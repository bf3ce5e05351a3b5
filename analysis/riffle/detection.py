"""Scores a run's signals against the true changes.

The first signal within `horizon` items of a change detects it, later ones within the horizon are
duplicates. If there is none, the next signal that names the filter is late. The rest are false. A
signal about one filter answers only that filter's changes; `all-changed` answers every filter's.
Suspicions are scored apart from alarms, by the same rule. See docs/detection.md.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riffle import chance
from riffle.errors import InputError
from riffle.hdf5 import Array, Columns
from riffle.log import Log, Plugin

HORIZON = 400
# A filter with fewer outcomes than this within a change's horizon was hardly observed.
FEW_OUTCOMES = 10
VERDICTS = ("detection", "duplicate", "false", "late")
DETECTION, DUPLICATE, FALSE, LATE = range(4)
EVERY_FILTER = chance.EVERY_FILTER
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
    "restricted_delay",
    "skill",
    "late",
    "all_changed",
    "miss_delay",
    "hardly_observed",
    "items",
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

    missed = changes["filter"][~detected].astype(np.int64)
    following = np.searchsorted(keys, missed * span + ends[~detected], "right")
    late = order[following[np.append(keys // span, EVERY_FILTER)[following] == missed]]
    verdicts[late[verdicts[late] == FALSE]] = LATE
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


def _observed_before(log: Log, items: Array, filters: Array) -> Array:
    """Each filter's outcomes before its item, with the item's own window shared pro rata."""
    counts, earlier = np.zeros(len(items)), np.zeros(len(log.filters))
    rows = max(1, (1 << 20) // len(earlier))
    for windows in log.chunks("windows", ["start", "stop", "observations"], rows):
        start, stop, seen = windows["start"], windows["stop"], windows["observations"]
        if len(stop) == 0:
            break
        totals = earlier + np.cumsum(seen, axis=0)
        here = (items > start[0]) & (items <= stop[-1])
        row, about = np.searchsorted(stop, items[here]), filters[here]
        to_come = (stop[row] - items[here]) / (stop - start)[row]
        counts[here], earlier = totals[row, about] - to_come * seen[row, about], totals[-1]
        counts[items > stop[-1]] = earlier[filters[items > stop[-1]]]
    return counts


def _hardly_observed(log: Log, begins: Array, changed: Array, limits: Array) -> int:
    if len(begins) == 0:
        return 0
    counts = _observed_before(log, np.append(begins, begins + limits + 1), np.tile(changed, 2))
    return int((np.round(counts[len(begins) :] - counts[: len(begins)]) < FEW_OUTCOMES).sum())


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else math.nan


def score_rows(log: Log, horizon: int = HORIZON) -> list[tuple[Any, ...]]:
    """The rows of `score` for both kinds of signal, without the cost of a DataFrame."""
    changes, matchings = _matchings(log, horizon)
    scored = ~_censored(log, changes, horizon)
    changed = changes["filter"][scored]
    limits = changes["duration"][scored].astype(np.int64) + min(horizon, log.items)
    unseen = _hardly_observed(log, changes["item"][scored], changed, limits) if matchings else 0
    rows = []
    for raised, found in matchings:
        verdicts = np.bincount(found.verdicts, minlength=len(VERDICTS)).tolist()
        delays = found.delays[scored]
        missed = np.isnan(delays)
        restricted = _mean(np.where(missed, limits, delays))
        blind = _mean(chance.rotated_delays(raised.item, raised.filter, changed, limits, log.items))
        row = {
            "monitor": raised.source.label,
            "plugin": raised.source.name,
            "shadow": raised.source.shadow,
            "signal": raised.signal,
            "signals": len(raised.item),
            "duplicates": verdicts[DUPLICATE],
            "false_alarms": verdicts[FALSE],
            "false_alarm_rate": 1000 * verdicts[FALSE] / log.items if log.items else math.nan,
            "changes": len(scored),
            "detected": int((~missed).sum()),
            "missed": int(missed.sum()),
            "censored": int((~scored).sum()),
            "miss_rate": _mean(missed),
            "delay": _mean(delays[~missed]),
            "restricted_delay": restricted,
            # Signals at every item leave chance no delay, and are no better than chance.
            "skill": 0.0 if blind == 0 else 1 - restricted / blind,
            "late": verdicts[LATE],
            "all_changed": int((raised.filter == EVERY_FILTER).sum()),
            "miss_delay": _mean(limits),
            "hardly_observed": unseen,
            "items": log.items,
        }
        rows.append(tuple(row[name] for name in SCORE_COLUMNS))
    return rows


def drop_unused_signals(scores: pd.DataFrame, monitor: list[str]) -> pd.DataFrame:
    """Keeps the kinds of signal that each monitor ever raised; alarms, for a silent one."""
    raised = scores.groupby([*monitor, "signal"])["signals"].transform("sum") > 0
    silent = scores.groupby(monitor)["signals"].transform("sum") == 0
    return scores[raised | (silent & (scores["signal"] == "alarm"))].reset_index(drop=True)


def score(log: Log, horizon: int = HORIZON) -> pd.DataFrame:
    """A row for each monitor and kind of signal. `false_alarm_rate` is for 1,000 items, and
    `missed` counts the false dismissals. `delay` is the mean over the changes detected, so compare
    monitors by `restricted_delay`, in which a miss counts as its duration plus the horizon
    (`miss_delay`, on average). `skill` is the share of the restricted delay that the signals save
    over the same signals at a random offset. `all_changed` counts those that name no filter, and
    `hardly_observed` the scored changes that gave fewer than FEW_OUTCOMES within the horizon."""
    scores = pd.DataFrame(score_rows(log, horizon), columns=SCORE_COLUMNS)
    return drop_unused_signals(scores, ["monitor"])

"""Runs River's detectors on the outcomes that a run paid for, beside our own as shadows."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from riffle import Log, detection
from river import drift

Alarms = set[tuple[int, int]]  # item and filter


class Pair(NamedTuple):
    ours: dict[str, Any]
    rivers: Callable[[], Any]


# River's parameters are set to ours, and its additions to the papers are off where they can be.
PAIRS = {
    "page-hinkley": Pair(
        {"plugin": "page-hinkley", "slack": 0.125, "threshold": 10.0},
        lambda: drift.PageHinkley(delta=0.125, threshold=10.0, alpha=1.0, min_instances=1),
    ),
    "adwin": Pair(
        {"plugin": "adwin", "delta": 0.002, "every": 32, "buckets": 5},
        lambda: drift.ADWIN(delta=0.002, clock=32, max_buckets=5, min_window_length=1),
    ),
}


def outcomes_by_filter(log: Log) -> Iterable[tuple[int, list[int], list[int]]]:
    """Each filter, the items on which it was true or false, and which it was."""
    seen = log.table("evaluations", ["item", "filter", "outcome"]).query("outcome < 2")
    for about in seen["filter"].unique().tolist():
        own = seen[seen["filter"] == about]
        yield about, own["item"].tolist(), own["outcome"].tolist()


def alarms_of(detector: Callable[[], Any], log: Log) -> Alarms:
    """With a detector of River's kind on each filter."""
    alarms = set()
    for about, items, outcomes in outcomes_by_filter(log):
        own = detector()
        for item, outcome in zip(items, outcomes, strict=True):
            own.update(outcome)
            if own.drift_detected:
                alarms.add((item, about))
    return alarms


def our_alarms(label: str, log: Log) -> Alarms:
    (own,) = (s for s in detection.signals(log) if (s.source.label, s.signal) == (label, "alarm"))
    return set(zip(own.item.tolist(), own.filter.tolist(), strict=True))


def restricted_delay(alarms: Alarms, log: Log) -> float:
    """For sudden changes whose horizons end within the stream."""
    items, filters = np.array(sorted(alarms), np.int64).reshape(-1, 2).T
    found = detection.match(items, filters, detection.true_changes(log), detection.HORIZON)
    return float(np.nan_to_num(found.delays, nan=detection.HORIZON).mean())


def compare(log: Log) -> pd.DataFrame:
    """A row for each of PAIRS, which the run must have had as shadows."""
    rows = []
    for name, pair in PAIRS.items():
        ours, rivers = our_alarms(name, log), alarms_of(pair.rivers, log)
        rows.append(
            {
                "monitor": f"`{name}`",
                "our alarms": len(ours),
                "River's": len(rivers),
                "at the same item": len(ours & rivers),
                "our delay": round(restricted_delay(ours, log)),
                "River's delay": round(restricted_delay(rivers, log)),
            }
        )
    return pd.DataFrame(rows)

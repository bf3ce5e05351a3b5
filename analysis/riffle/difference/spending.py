"""What one run paid in all, taken apart in each of the ways that `diff` shows."""

import math
from dataclasses import dataclass

import numpy as np

from riffle import costs
from riffle.difference.rows import blocks, trusting
from riffle.hdf5 import Array
from riffle.log import Log

PURPOSES = ("answer", "probe", "calibration")
STRETCHES = 10


@dataclass
class Spending:
    by_purpose: Array
    by_stretch: Array
    # None where a log of windows does not tell.
    by_filter: Array | None = None  # with the features that each was the first to need
    evaluations: Array | None = None  # for each filter


def is_full(log: Log) -> bool:
    return log.has("evaluations")


def shared_edges(a: Log, b: Log) -> Array | None:
    """The items at which both logs tell the cost so far; None if they do at every item."""
    stops = [log.arrays("windows", ["stop"])["stop"] for log in (a, b) if not is_full(log)]
    return np.append(0, np.intersect1d(stops[0], stops[-1])) if stops else None


def stretch_edges(a: Log, b: Log) -> Array:
    """About ten equal stretches, none across a boundary of the workload's stages."""
    stages = [span for span in costs.stages(a).values() if span[0] < span[1]] or [(0, a.items)]
    parts = [
        np.linspace(start, stop, 1 + max(1, round(STRETCHES * (stop - start) / a.items)))
        for start, stop in stages
    ]
    edges = np.concatenate([[0, a.items], *parts]).round().astype(np.int64)
    if (known := shared_edges(a, b)) is not None:
        edges = known[[np.abs(known - edge).argmin() for edge in edges]]
    return np.unique(edges)


def _add(sums: Array, index: Array, weights: Array | None) -> None:
    if len(index) and not 0 <= index.min() <= index.max() < len(sums):
        raise IndexError
    sums += np.bincount(index, weights, len(sums))


def _from_evaluations(log: Log, edges: Array) -> Spending:
    by_filter, evaluations = np.zeros((2, len(log.filters)))
    found = Spending(np.zeros(len(PURPOSES)), np.zeros(len(edges) - 1), by_filter, evaluations)
    for made in blocks(log, "evaluations", ["item", "filter", "purpose", "cost"]):
        _add(by_filter, made["filter"], made["cost"])
        _add(evaluations, made["filter"], None)
        _add(found.by_purpose, made["purpose"], made["cost"])
        _add(found.by_stretch, np.searchsorted(edges, made["item"], "right") - 1, made["cost"])
    return found


def _from_windows(log: Log, edges: Array) -> Spending:
    windows = log.arrays("windows", ["start", "cost", "evaluations", *costs.PURPOSES])
    stretch = np.searchsorted(edges, windows["start"], "right") - 1
    found = Spending(
        np.array([windows[purpose].sum() for purpose in costs.PURPOSES]),
        np.bincount(stretch, windows["cost"], len(edges) - 1),
    )
    # Counts of outcomes give each filter's cost too, if stated costs account for all of it.
    counts = np.zeros(len(log.filters))
    for block in blocks(log, "windows", ["observations"], len(counts)):
        counts += block["observations"].sum(axis=0)
    if counts.sum() == windows["evaluations"].sum():
        by_filter = counts * log.arrays("filters", ["cost"])["cost"]
        if math.isclose(by_filter.sum(), windows["cost"].sum(), rel_tol=1e-10):
            found.by_filter, found.evaluations = by_filter, counts
    return found


def spending(log: Log, edges: Array) -> Spending:
    with trusting(log):
        return _from_evaluations(log, edges) if is_full(log) else _from_windows(log, edges)


def worst_item(a: Log, b: Log, sign: float) -> tuple[int, float, float] | None:
    """The item on which the dearer run lost most, and its two costs. `sign` is the gap's."""
    worst, most, start = None, 0.0, 0
    for of_a, of_b in zip(*(blocks(log, "items", ["cost"]) for log in (a, b)), strict=False):
        loss = sign * (of_b["cost"] - of_a["cost"])
        if loss.max(initial=0) > most:
            row = int(loss.argmax())
            worst, most = (
                (start + row, float(of_a["cost"][row]), float(of_b["cost"][row])),
                loss[row],
            )
        start += len(loss)
    return worst

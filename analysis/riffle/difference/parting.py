"""The first item at which two runs did different things, and what they had decided before it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from riffle.difference.contents import CODES
from riffle.difference.rows import (
    Row,
    blocks,
    first_mismatch,
    item_of,
    length,
    row_at,
    some,
    trusting,
)
from riffle.difference.spending import PURPOSES, is_full
from riffle.hdf5 import Array, Columns, text
from riffle.log import Log

ANSWER = PURPOSES.index("answer")
DECISION_COLUMNS = ["item", "plugin", "kind", "filter", "statistic", "threshold", "value"]


@dataclass(frozen=True)
class Evaluation:
    item: int
    filter: str
    outcome: str
    purpose: str
    plugin: str | None


@dataclass(frozen=True)
class Decision:
    item: int
    plugin: str
    kind: str
    filter: str | None
    statistic: float | None
    threshold: float | None
    value: float | None


@dataclass(frozen=True)
class Side:
    """One run at the parting. Shadows' decisions change nothing, and are left out."""

    did: Evaluation | None  # its next evaluation, which may be for another item
    decided_before: Decision | None  # its last decision at an earlier item
    decided_during: Decision | None  # its first at this one, before or after it parted


@dataclass(frozen=True)
class Parting:
    """At one of the items from `item` to `stop - 1`; only a log of windows leaves several."""

    item: int
    stop: int
    a: Side
    b: Side


def _evaluation(log: Log, row: Row | None) -> Evaluation | None:
    if row is None:
        return None
    plugin = log.plugins[row["plugin"]].label if row["plugin"] >= 0 else None
    outcome, purpose = CODES["outcome"][row["outcome"]], PURPOSES[row["purpose"]]
    return Evaluation(row["item"], log.filters[row["filter"]], outcome, purpose, plugin)


def _decision(log: Log, row: Row) -> Decision:
    name = log.filters[row["filter"]] if row["filter"] >= 0 else None
    numbers = (row[key] if math.isfinite(row[key]) else None for key in DECISION_COLUMNS[-3:])
    return Decision(
        row["item"], log.plugins[row["plugin"]].label, text(row["kind"]), name, *numbers
    )


def _answered_before(log: Log, item: int) -> tuple[int, int, Array]:
    """The start and stop of its window under [overload], and the items there that went first."""
    earlier = [np.zeros(0, np.int64)]
    if not (log.has("deadlines") and is_full(log)):
        return item, item + 1, earlier[0]
    starts = log.arrays("deadlines", ["start"])["start"]
    start = int(starts[starts <= item].max()) if (starts <= item).any() else item
    stop = int(starts[starts > item].min(initial=log.items))
    for block in blocks(log, "evaluations", ["item"]):
        items = block["item"]
        reached = np.flatnonzero((items == item) | (items >= stop))
        items = items[: reached.min(initial=len(items))]
        earlier.append(np.unique(items[items >= start]))
        if len(reached):
            break
    return start, stop, np.concatenate(earlier)


def _side(log: Log, did: Row | None, item: int, stop: int) -> Side:
    start, end, earlier = _answered_before(log, item)
    acting = np.array([not plugin.shadow for plugin in log.plugins])
    sheds = np.array([plugin.role == "shedder" for plugin in log.plugins])
    before = during = None
    with trusting(log):
        for made in blocks(log, "decisions", DECISION_COLUMNS, len(DECISION_COLUMNS)):
            if length(made) and made["item"].min() >= max(stop, end):
                break
            made = some(made, acting[made["plugin"]])
            items = made["item"]
            planned = sheds[made["plugin"]] & (items == start)
            past = (items < start) | planned | np.isin(items, earlier)
            if length(rows := some(made, past)):
                before = _decision(log, row_at(rows, length(rows) - 1))
            if during is None and length(
                rows := some(made, ~past & (items >= item) & (items < stop))
            ):
                during = _decision(log, row_at(rows, 0))
        return Side(_evaluation(log, did), before, during)


def _evaluations(log: Log, only_picks: bool) -> Iterator[Columns]:
    for made in blocks(log, "evaluations", ["item", "filter", "outcome", "purpose", "plugin"]):
        yield some(made, made["purpose"] == ANSWER) if only_picks else made


def in_evaluations(a: Log, b: Log, *, only_picks: bool = False) -> Parting | None:
    """Who chose an evaluation, and what the clock said of it, make no parting."""
    compared = ["item", "filter", "purpose", "outcome"]
    found = first_mismatch(_evaluations(a, only_picks), _evaluations(b, only_picks), compared)
    if found is None:
        return None
    item = item_of(found)
    return Parting(
        item, item + 1, _side(a, found.a, item, item + 1), _side(b, found.b, item, item + 1)
    )


def _running_totals(log: Log, columns: list[str], edges: Array) -> Iterator[Columns]:
    """Counts of /windows, summed from the start to each of the edges."""
    totals: dict[str, Array | int] = dict.fromkeys(columns, 0)
    for block in blocks(log, "windows", ["stop", *columns], len(log.filters)):
        if length(block):
            sums = {name: totals[name] + block[name].cumsum(axis=0) for name in columns}
            totals = {name: column[-1] for name, column in sums.items()}
            yield some({"stop": block["stop"], **sums}, np.isin(block["stop"], edges))


def first_window_apart(a: Log, b: Log, columns: list[str]) -> tuple[int, int] | None:
    """The start and stop of the first stretch of whole windows in which those counts differ."""
    stops_a, stops_b = (log.arrays("windows", ["stop"])["stop"] for log in (a, b))
    edges = np.intersect1d(stops_a, stops_b)
    totals = _running_totals(a, columns, edges), _running_totals(b, columns, edges)
    found = first_mismatch(*totals, columns)
    if found is None:
        return None
    return int(edges[found.row - 1]) if found.row else 0, int(edges[found.row])


def in_windows(a: Log, b: Log) -> Parting | None:
    """Where the counts of each filter's outcomes first differ; the order may have, earlier."""
    span = first_window_apart(a, b, ["observations", "passes", "evaluations", "probes"])
    return span and Parting(*span, _side(a, None, *span), _side(b, None, *span))

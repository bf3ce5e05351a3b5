"""`riffle diff`: the gap in cost between two runs on the same items, and where it comes from."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from riffle import calls, costs
from riffle.difference import pairing, parting, wording
from riffle.difference.findings import Findings
from riffle.difference.rows import blocks, first_mismatch, item_of
from riffle.difference.spending import (
    PURPOSES,
    Spending,
    is_full,
    spending,
    stretch_edges,
    worst_item,
)
from riffle.errors import InputError
from riffle.hdf5 import Array
from riffle.log import Log, StrPath


class Diff(Findings):
    """It prints as the command's text."""

    def __repr__(self) -> str:
        return wording.as_text(self)


def _split(
    of_a: Array, of_b: Array, items: int, names: Sequence[str] = (), by: str = ""
) -> pd.DataFrame:
    columns = {"a": of_a / items, "b": of_b / items, "gap": (of_b - of_a) / items}
    return pd.DataFrame(columns, pd.Index(names, name=by) if by else None)


def _by_filter(log: Log, a: Spending, b: Spending) -> pd.DataFrame | None:
    if a.by_filter is None or b.by_filter is None:
        return None
    table = _split(a.by_filter, b.by_filter, log.items, log.filters, "filter")
    table = table.assign(evaluations_a=a.evaluations, evaluations_b=b.evaluations)
    table[["evaluations_a", "evaluations_b"]] /= log.items
    return table.sort_values("gap", key=abs, ascending=False, kind="stable")


def _by_stretch(log: Log, edges: Array, a: Spending, b: Spending) -> pd.DataFrame:
    spans = pd.DataFrame({"start": edges[:-1], "stop": edges[1:], "stage": ""})
    for stage, (start, stop) in costs.stages(log).items():
        spans.loc[(spans["start"] >= start) & (spans["stop"] <= stop), "stage"] = stage
    return spans.join(_split(a.by_stretch, b.by_stretch, log.items))


def _total(log: Log, table: str, column: str) -> int:
    return int(log.arrays(table, [column])[column].sum()) if log.has(table) else 0


def _other_answers(a: Log, b: Log) -> str:
    """Where the matches first differ, or nothing."""
    if a.has("matches") and b.has("matches"):
        columns = ["item", "query"]
        found = first_mismatch(
            blocks(a, "matches", columns), blocks(b, "matches", columns), columns
        )
        return f"at item {item_of(found)}" if found else ""
    span = parting.first_window_apart(a, b, ["matches"])
    return f"within the items {span[0]} to {span[1] - 1}" if span else ""


def _overheads(log: Log) -> dict[str, float]:
    return {
        name: own["overhead"] for name, own in calls.settings(log).items() if own.get("overhead")
    }


def _cautions(a: Log, b: Log) -> Iterator[str]:
    """About work that one run may have been spared. Refuses pipes whose answers betray them."""
    for name, log in (("A", a), ("B", b)):
        if not log.complete:
            yield f"{name} did not complete: its status is {log.status}."
        if log.oracle:
            yield f"{name} has an oracle, which sees what it did not pay for."
        if log.promised_recall:
            yield f"{name} gives up matches, under a promised recall of {log.promised_recall:g}."
        if calls.are_concurrent(log):
            yield f"{name} made concurrent calls, so another run of it may choose otherwise."
    if _overheads(a) != _overheads(b):
        yield "Their calls have different overheads, so some of the gap is in the prices."
    shed = [_total(log, "deadlines", "shed") for log in (a, b)]
    errors = [_total(log, "windows", "query_errors") for log in (a, b)]
    if any(shed):
        yield f"Shed items, which cost nothing, number {shed[0]:,} in A and {shed[1]:,} in B."
    if any(errors):
        yield f"Queries ended in error {errors[0]:,} times in A and {errors[1]:,} times in B."
    unhashed = pairing.is_unhashed(a) or pairing.is_unhashed(b)
    by_design = any(shed) or a.promised_recall or b.promised_recall
    if not by_design and (where := _other_answers(a, b)):
        if unhashed and errors[0] == errors[1]:
            raise pairing.refusal(a, b, f"its answers differ {where}")
        yield f"Their answers differ, first {where}, so they did not do the same work."
    if unhashed:
        yield "No hash shows that the items were the same: a pipe, for one, has none."


def _limits(a: Log, b: Log, has_filters: bool) -> Iterator[str]:
    if brief := [name for name, log in (("A", a), ("B", b)) if not is_full(log)]:
        lacking = "" if has_filters else "the split by filter, and "
        yield (
            f'{" and ".join(brief)} ran with log = "windows". Only full logs give {lacking}'
            "the very item at which they part."
        )


def diff(a: StrPath | Log, b: StrPath | Log) -> Diff:
    """Raises InputError, with the difference, unless the runs saw the same items."""
    a, b = (log if isinstance(log, Log) else Log(log) for log in (a, b))
    with a.kept_open(), b.kept_open():
        if cause := next(pairing.differences(a, b), ""):
            raise pairing.refusal(a, b, cause)
        if a.items == 0:
            raise InputError(f"{a.path} and {b.path} hold no item, so there is nothing to compare")
        notes = list(_cautions(a, b))
        edges = stretch_edges(a, b)
        of_a, of_b = spending(a, edges), spending(b, edges)
        cost_a, cost_b = (float(paid.by_purpose.sum()) / a.items for paid in (of_a, of_b))
        full = is_full(a) and is_full(b)
        first = parting.in_evaluations(a, b) if full else parting.in_windows(a, b)
        by_filter = _by_filter(a, of_a, of_b)
        return Diff(
            a,
            b,
            cost_a,
            cost_b,
            by_filter,
            _split(of_a.by_purpose, of_b.by_purpose, a.items, PURPOSES, "purpose"),
            _by_stretch(a, edges, of_a, of_b),
            first,
            parting.in_evaluations(a, b, only_picks=True) if full and first else None,
            worst_item(a, b, np.sign(cost_b - cost_a)) if full else None,
            [*notes, *_limits(a, b, by_filter is not None)],
        )

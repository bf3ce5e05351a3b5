"""What `diff` found, as the sentences and tables that the terminal and the report share."""

import math
import shlex
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from riffle.difference.findings import Findings
from riffle.difference.parting import Decision, Parting, Side
from riffle.difference.spending import is_full
from riffle.terminal import printable

MOST_ROWS = 12
VERBS = {"answer": "picked", "probe": "probed", "calibration": "calibrated"}


class Split(NamedTuple):
    name: str
    caption: str
    shown: pd.DataFrame  # of texts; the first column names the row
    data: pd.DataFrame


def _figure(value: float, largest: float, sign: str = "") -> str:
    """With the decimals that give `largest` four digits."""
    decimals = max(0, 3 - math.floor(math.log10(largest))) if largest > 0 else 0
    return f"{value:{sign}z,.{decimals}f}" if value else "0"


def verdict(found: Findings) -> str:
    if found.gap == 0:
        return f"Both cost {_figure(found.cost_a, found.cost_a)} an item."
    size, largest = abs(found.gap), max(found.cost_a, found.cost_b)
    share = f" ({found.gap / found.cost_a:+.1%})" if found.cost_a else ""
    return (
        f"B costs {_figure(size, size)} {'more' if found.gap > 0 else 'less'} an item{share}: "
        f"{_figure(found.cost_b, largest)} against {_figure(found.cost_a, largest)}."
    )


def _split(name: str, caption: str, data: pd.DataFrame, heading: str, labels: list[str]) -> Split:
    """Past MOST_ROWS the rest become one row, so that what is shown still adds up."""
    rows = data.select_dtypes("float").reset_index(drop=True)
    if name != "stretch" and len(rows) > MOST_ROWS + 1:
        labels = [*labels[:MOST_ROWS], f"the other {len(rows) - MOST_ROWS:,}"]
        rows = pd.concat([rows[:MOST_ROWS], rows[MOST_ROWS:].sum().to_frame().T])
    largest = float(rows[["a", "b"]].to_numpy().max())
    shown = {heading: labels}
    if "evaluations_a" in rows:
        for run in "ab":
            shown[f"runs in {run.upper()}"] = [f"{n:.3f}" for n in rows[f"evaluations_{run}"]]
    shown |= {run.upper(): [_figure(cost, largest) for cost in rows[run]] for run in "ab"}
    shown["B - A"] = [_figure(gap, largest, "+") for gap in rows["gap"]]
    return Split(name, caption, pd.DataFrame(shown), data)


def splits(found: Findings) -> Iterator[Split]:
    yield _split("purpose", "By purpose", found.by_purpose, "purpose", [*found.by_purpose.index])
    if (table := found.by_filter) is not None:
        caption = "By filter, with how often it runs for an item"
        if found.a.rows("needs"):
            caption += "; a feature is charged to the first filter that needs it"
        yield _split("filter", caption, table, "filter", [*table.index])
    table = found.by_stretch
    labels = [
        f"{start} to {stop - 1}" + (f" ({stage})" if stage else "")
        for start, stop, stage in zip(table["start"], table["stop"], table["stage"], strict=True)
    ]
    yield _split(
        "stretch", "By stretch, as parts of the whole stream's mean", table, "items", labels
    )


def _decided(decision: Decision) -> str:
    about = f" for {decision.filter}" if decision.filter is not None else ""
    text = f'"{decision.kind}"{about}, by {decision.plugin} at item {decision.item}'
    old, new = decision.statistic, decision.value
    if decision.kind in ("selectivity", "cost") and old is not None and new is not None:
        return f"{text} (from {old:.4g} to {new:.4g})"
    numbers = {"statistic": old, "threshold": decision.threshold, "value": new}
    known = ", ".join(f"{name} {value:.4g}" for name, value in numbers.items() if value is not None)
    return f"{text} ({known})" if known else text


def _did(side: Side, item: int) -> str:
    made = side.did
    if made is None or made.item != item:
        return "had no more to do" if made is None else f"went on to item {made.item}"
    by = f" (by {made.plugin})" if made.plugin else ""
    outcome = "in error" if made.outcome == "error" else made.outcome
    return f"{VERBS[made.purpose]} {made.filter}{by}, which was {outcome}"


def _parting(opening: str, parting: Parting) -> Iterator[str]:
    if parting.a.did or parting.b.did:
        did = f"A {_did(parting.a, parting.item)}; B {_did(parting.b, parting.item)}"
        yield f"{opening} at item {parting.item}: {did}."
    else:
        yield f"{opening} within the items {parting.item} to {parting.stop - 1}, by their counts."
    for name, side in (("A", parting.a), ("B", parting.b)):
        before, during = side.decided_before, side.decided_during
        yield f"{name}'s last decision before it: {_decided(before) if before else 'none'}."
        if during:
            yield f"{name}'s first decision within it: {_decided(during)}."


def story(found: Findings) -> Iterator[list[str]]:
    """Paragraphs, each a list of sentences."""
    if found.parting is not None:
        yield [*_parting("They first part", found.parting)]
    elif is_full(found.a) and is_full(found.b):
        yield ["They never part: both made the same evaluations, in the same order."]
    else:
        yield ["No window shows them part: both evaluated each filter equally often."]
    if found.parting_of_picks and found.parting_of_picks != found.parting:
        yield [*_parting("Their picks first differ", found.parting_of_picks)]
    if found.worst_item is not None:
        item, in_a, in_b = found.worst_item
        name, log = ("B", found.b) if in_b > in_a else ("A", found.a)
        paid = f"A paid {_figure(in_a, in_a)} and B {_figure(in_b, in_b)}"
        yield [
            f"{name} lost most on item {item}, where {paid}.",
            f"Its story: riffle explain {shlex.quote(str(log.path))} --item {item}",
        ]


def _lines(split: Split) -> list[str]:
    heading, *_ = split.shown.columns
    table = split.shown.map(printable).set_index(heading).rename_axis(index=None, columns=heading)
    with pd.option_context("display.unicode.east_asian_width", True):
        return [f"  {line}" for line in table.to_string().splitlines()]


def as_text(found: Findings) -> str:
    lines = [
        f"A is {found.a.strategy} ({found.a.path}) and B is {found.b.strategy} ({found.b.path}), "
        f"on the same {found.a.items:,} items.",
        verdict(found),
        *found.notes,
    ]
    for split in splits(found):
        lines += ["", split.caption, *_lines(split)]
    for first, *rest in story(found):
        lines += ["", first, *(f"  {sentence}" for sentence in rest)]
    return "\n".join(map(printable, lines))

"""Where the leader's cost differs from the baseline's: `riffle diff` of a typical pair of runs."""

from collections.abc import Iterator

from riffle import axes
from riffle.difference import wording
from riffle.difference.gap import diff
from riffle.errors import InputError
from riffle.report import cells, leaders
from riffle.report.blocks import Block, Caution, Options, Table, Text
from riffle.run_set import RunSet

TITLE = "Where the gap comes from"
ORDER = 15
ALL_RUNS = True


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    if runs.dead_filters():  # there is no leader
        return
    runs = runs.comparable()
    ranked = leaders.in_order(runs)
    if not ranked:
        return
    baseline = cells.baseline_of(runs, options.baseline)
    rival = next((name for name in ranked if name != baseline), None)
    summary = runs.summary().assign(run=range(len(runs)))
    cell = [*runs.setting_axes, "seed"]
    of_a, of_b = (summary[summary["strategy"] == name] for name in (baseline, rival))
    pairs = of_a.merge(of_b, on=cell, suffixes=("_a", "_b"))
    if pairs.empty:
        return
    # A filter of one seed need not be that of another, so the pairs cannot be averaged.
    gaps = (pairs["cost_b"] - pairs["cost_a"]).to_numpy()
    pair = pairs.iloc[gaps.argsort(kind="stable")[len(gaps) // 2]]
    try:
        found = diff(runs[pair["run_a"]], runs[pair["run_b"]])
    except InputError as error:
        yield Caution(f"The gap between {baseline} and {rival} cannot be split: {error}.")
        return

    role = "the leader" if rival == ranked[0] else "the next in rank"
    where = axes.describe({key: pair[key] for key in cell})
    chosen = f", the median of {len(pairs):,} pairs by its gap" if len(pairs) > 1 else ""
    yield Text(
        f"A is the baseline, {baseline}, and B is {role}, {rival}, with {where}{chosen}. "
        + " ".join([wording.verdict(found), *found.notes])
    )
    for split in wording.splits(found):
        data = split.data.reset_index(drop=split.data.index.name is None)
        yield Table(f"gap-by-{split.name}", split.shown, f"{split.caption}.", data)
    for paragraph in wording.story(found):
        yield Text(" ".join(paragraph))

"""Cost against each swept axis."""

from collections.abc import Iterator

from riffle import plots
from riffle.plots import of_batch as batch_plots
from riffle.report.blocks import Block, Options, Plot
from riffle.run_set import RunSet

TITLE = "Cost against each axis"
ORDER = 20
ALL_RUNS = True


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    keys, summary = runs.keys(), runs.summary()
    if (summary["flag"] != "").all():
        return
    bars = "" if summary["same_stream"].all() else ", with 95% intervals over seeds"
    drawn: list[str] = []
    for axis in runs.axes:
        paired = [
            other
            for other in runs.axes
            if other != axis
            and batch_plots.moves_with(keys, axis, other)
            and batch_plots.moves_with(keys, other, axis)
        ]
        if set(paired) & set(drawn):
            continue
        drawn.append(axis)
        caption = f"Cost against {axis}{bars}. "
        caption += "The strategies are set slightly apart."
        if summary["flag"].any():
            caption += " Flagged runs are left out."
        if paired:
            caption += f" With it changes {', '.join(paired)}."
        if averaged := batch_plots.sweep_facets(runs, axis)[1]:
            caption += f" Each point is a mean over its runs' values of {', '.join(averaged)}."
        yield Plot(f"cost-by-{axis}", plots.sweep(runs, axis), caption)

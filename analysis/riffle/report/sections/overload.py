"""Recall against overload, and time against the deadline."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riffle import overload
from riffle.log import Log
from riffle.plots import of_overload
from riffle.report import cells
from riffle.report.blocks import Block, Caution, Options, Plot, Table
from riffle.report.refusals import with_refusals
from riffle.run_set import RunSet

TITLE = "Overload"
ORDER = 5
MOST_DRAWN = 2000
# The axes that set the overload rate, which the figures have on their own axis.
RATE_AXES = {"workload.rates", "overload.rates"}
COLUMNS = {
    "recall": "Recall",
    "recall_on_time": "Recall when on time",
    "on_time": "On time",
    "used": "Deadline used",
    "covered": "Interval holds the recall",
}
NO_TRUTH = (
    "Recall is unknown where items were shed and nothing tells what they were. Replay a trace, or "
    "report on a run of the same experiment and seed with overload.deadline = inf as well."
)
COLD = "never left the cold start, and so shed at random."


def _measures(table: pd.DataFrame, by: list[str]) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    data = cells.means(table, list(COLUMNS), by)
    return data, {
        heading: cells.with_interval(data[name], data[f"{name}_high"], percent=True)
        for name, heading in COLUMNS.items()
        if data[name].notna().any()
    }


def _time_plot(windows: pd.DataFrame, by: list[str]) -> Iterator[Block]:
    timed = windows[np.isfinite(windows["deadline"])]
    if not timed.empty:
        caption = "Time against the deadline. Windows to the right of the dashed line were late."
        caption += cells.first_settings(of_overload.MOST_PANELS, timed, by)
        yield Plot("time", of_overload.time_against_deadline(timed, by), caption)


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    if not any(map(overload.is_overloaded, runs)):
        return
    windows, refusals = with_refusals(lambda: overload.all_windows(runs))
    if windows.empty:
        return
    yield Caution(
        "Under overload a strategy can cost less by answering less, so judge it by recall."
    )
    if cold := sum(map(overload.stayed_cold, runs)):
        yield Caution(f"{cells.counted(cold, 'run')} {COLD}")
    yield from refusals
    if windows["true_positives"].isna().any():
        yield Caution(NO_TRUTH)

    summary = overload.summarise(windows, list(runs.keys().columns))
    data, shown = _measures(cells.by_setting(summary, runs), [*runs.setting_axes, "strategy"])
    caption = "Means over each run's windows, with 95% intervals over seeds. Warm-ups are left out."
    yield Table(
        "overload", cells.labels(data, runs, runs.setting_axes).assign(**shown), caption, data
    )

    facets = [axis for axis in runs.setting_axes if axis not in RATE_AXES]
    known = windows[np.isfinite(windows["deadline"])].dropna(subset=["recall", "overload"])
    if not known.empty:
        caption = "Recall against overload: the items beyond those that the deadline allows."
        caption += cells.first_settings(of_overload.MOST_PANELS, known, facets)
        yield Plot("recall", of_overload.recall_against_overload(known, facets), caption)
    yield from _time_plot(windows, facets)


def of_run(log: Log, options: Options) -> Iterator[Block]:
    if not overload.is_overloaded(log):
        return
    windows, refusals = with_refusals(lambda: overload.windows(log))
    windows = windows.rename_axis("window").reset_index()
    if windows.empty:
        return
    windows = windows.assign(strategy=log.strategy, seed=log.seed, path=str(log.path))
    if overload.stayed_cold(log):
        yield Caution(f"The shedder {COLD}")
    data, shown = _measures(overload.summarise(windows, ["strategy", "seed"]), ["strategy"])
    counts = {"Windows": [len(windows)], "Items shed": [windows["shed"].sum()]}
    yield Table("overload", pd.DataFrame(counts | shown), "Means over the windows.", data)
    yield from refusals
    if windows["true_positives"].isna().any():
        yield Caution("This log alone cannot tell its recall. " + NO_TRUTH)
    if windows[["recall", "recall_low"]].notna().to_numpy().any():
        drawn = windows.iloc[:: len(windows) // MOST_DRAWN + 1]
        caption = "Recall by window. A band is the shedder's own 95% interval."
        if len(drawn) < len(windows):
            caption += f" These are {len(drawn):,} of {len(windows):,} windows, evenly spaced."
        yield Plot("recall", of_overload.recall_by_window(drawn), caption)
    yield from _time_plot(windows, [])

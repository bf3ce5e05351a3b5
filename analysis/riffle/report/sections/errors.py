"""The filters that failed, and the runs that count in no comparison for that."""

from collections.abc import Iterator, Sequence

import pandas as pd

from riffle import failures, flags
from riffle.failures import Failures
from riffle.log import Log
from riffle.report import cells
from riffle.report.blocks import Block, Caution, Listing, Options, Table, Text
from riffle.run_set import RunSet

TITLE = "Errors"
ORDER = 2
ALL_RUNS = True
MOST_MESSAGES = 10


def _filters(each: Sequence[Failures]) -> Iterator[Block]:
    failing = pd.DataFrame([own for run in each for own in run.filters])
    if any(run.errors and not run.filters for run in each):
        yield Text('A log with log = "windows" does not say which filter had an occasional error.')
    if failing.empty:
        return
    groups = failing.sort_values("dead", ascending=False, kind="stable").groupby(
        "filter", sort=False
    )
    data = groups[["errors", "calls"]].sum(min_count=1).astype("Int64")
    data = data.assign(runs=groups.size(), dead=groups["dead"].sum(), streak=groups["streak"].max())
    shown = data.reset_index().set_axis(
        ["Filter", "Errors", "Calls", "Runs", "Runs where every call failed", "Most in a row"],
        axis=1,
    )
    yield Table("failed-filters", shown, "Each filter, over the runs in which it failed.", data)
    for name, messages in list(groups["message"])[:MOST_MESSAGES]:
        if message := next(filter(None, messages), ""):
            yield Listing(f'The first error of "{name}"', message)


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    summary = runs.summary()
    data = summary[(summary["error_share"] > 0) | (summary["flag"] != "")]
    if data.empty:
        return
    if not data["flag"].any():
        yield Text(
            f"Filters had errors in {cells.counted(len(data), 'run')}. No run disagrees with "
            "another, so all are compared."
        )
    yield from _filters(runs.failures())
    shown = cells.labels(data, runs, runs.setting_axes).assign(
        Seed=data["seed"].map(str),
        Errors=cells.shares(data["error_share"]),
        **{"Flagged, as": data["flag"].map(flags.REASONS).fillna("")},
    )
    caption = "The runs with errors or a flag, and the share of their evaluations that failed."
    yield Table("errors", shown, caption, data[[*runs.keys().columns, "error_share", "flag"]])


def of_run(log: Log, options: Options) -> Iterator[Block]:
    found = failures.read(log)
    if not found.errors:
        return
    if found.dead:
        yield Caution(
            f"{flags.quoted(found.dead)} failed on every call, so this run's cost compares with "
            "no other."
        )
    yield Text(f"{cells.shares([found.share])[0]} of the evaluations ended in error.")
    yield from _filters([found])

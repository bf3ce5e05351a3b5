"""The calls of the filters and features that have `calls`."""

from collections.abc import Iterator

import pandas as pd

from riffle import calls
from riffle.log import Log
from riffle.report import cells
from riffle.report.blocks import Block, Caution, Options, Table, Text
from riffle.run_set import RunSet

TITLE = "Calls"
ORDER = 35
MEASURES = ["calls", "mean_batch", "attempts", "errors", "remembered", "seconds"]
MEANING = "Calls and batches include remembered items; attempts include retries and splits."
REMEMBERED = (
    "They count at their cost but took no time, so costs compare with those of other runs, and "
    "wall times do not."
)


def _measures(data: pd.DataFrame, count_decimals: int) -> dict[str, list[str]]:
    decimals = dict.fromkeys(MEASURES, count_decimals) | {"mean_batch": 1, "seconds": 2}
    return {
        name.replace("_", " ").capitalize(): cells.rounded(data[name], decimals[name])
        for name in MEASURES
    }


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    each = runs.collect(calls.totals)
    if each.empty:
        return
    spared = each[each["remembered"] > 0]
    if count := len(spared[runs.keys().columns].drop_duplicates()):
        yield Caution(f"Results were remembered in {cells.counted(count, 'run')}. {REMEMBERED}")
    keys = [*runs.setting_axes, "strategy", "kind", "name"]
    data = each.groupby(keys, sort=False)[MEASURES].mean().reset_index()
    shown = cells.labels(data, runs, runs.setting_axes).assign(
        Called=data["name"], **_measures(data, 1)
    )
    yield Table("calls", shown, f"Means over the runs that made the calls. {MEANING}", data)


def of_run(log: Log, options: Options) -> Iterator[Block]:
    data = calls.totals(log)
    if data.empty:
        return
    if remembered := int(data["remembered"].sum()):
        total = cells.counted(int(data["items"].sum()), "result")
        yield Caution(f"Remembered: {remembered:,} of {total}. {REMEMBERED}")
    if calls.are_concurrent(log):
        yield Text("Calls were concurrent: their seconds overlap, and only the answers repeat.")
    shown = pd.DataFrame({"Called": data["name"], "Kind": data["kind"], **_measures(data, 0)})
    yield Table("calls", shown, f"Totals for the run. {MEANING}", data)

"""How well each monitor found the true changes."""

from collections.abc import Iterator

import pandas as pd

from riffle import detection, plots
from riffle.log import Log
from riffle.plots import of_run as run_plots
from riffle.report import cells
from riffle.report.blocks import Block, Options, Plot, Table, Text
from riffle.run_set import RunSet
from riffle.tradeoff import CURVE

TITLE = "Detection"
ORDER = 40
HEADINGS = {
    "signals": "Raised",
    "duplicates": "Duplicate",
    "false_alarms": "False",
    "miss_rate": "Changes missed",
    "delay": "Delay",
}


def _rule(horizon: int) -> str:
    return (
        f"The first signal within {cells.counted(horizon, 'item')} of a change detects it, later "
        "ones within that span are duplicates, and the rest are false. A signal that everything "
        "changed answers every filter's change. Suspicions are scored apart from alarms. The delay "
        "is in items, and covers only the changes detected, so read it with the misses."
    )


def _monitors(table: pd.DataFrame) -> list[str]:
    rows = zip(table["monitor"], table["shadow"], table["signal"], strict=True)
    return [
        label + " (shadow)" * shadow + " (suspicions)" * (signal == "suspicion")
        for label, shadow, signal in rows
    ]


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    scores = runs.detection(options.horizon)
    if scores.empty:
        return
    yield Text(_rule(options.horizon))
    keys = [*runs.setting_axes, "strategy", "monitor", "shadow", "signal"]
    data = cells.by_setting(cells.means(scores, list(HEADINGS), keys), runs)
    shown = cells.labels(data, runs, runs.setting_axes).assign(Monitor=_monitors(data))
    for measure, heading in HEADINGS.items():
        percent = measure == "miss_rate"
        if measure in ("signals", "duplicates"):
            shown[heading] = cells.rounded(data[measure], decimals=1)
        else:
            high = data[f"{measure}_high"]
            shown[heading] = cells.with_interval(data[measure], high, percent=percent, decimals=1)
    yield Table("detection", shown, "Signals in a run, and what they found.", data)

    curves = runs.tradeoff(options.horizon)
    if len(curves) and curves.groupby([*runs.setting_axes, *CURVE], sort=False).size().max() > 1:
        sources = {
            "separate seeds": "runs without a change, on separate seeds",
            "same seeds": "runs without a change, on the same seeds",
            "changing runs": "the runs with changes themselves",
        }
        used = " or ".join(sources[source] for source in curves["false_alarms_from"].unique())
        caption = (
            "Delay and misses against false alarms, as each monitor's parameters vary; lower and "
            f"further left is better. False alarms are counted in {used}."
        )
        yield Plot("tradeoff", plots.tradeoff(curves, runs.setting_axes), caption)


def of_run(log: Log, options: Options) -> Iterator[Block]:
    if detection.has_truth(log) and not (scores := detection.score(log, options.horizon)).empty:
        yield Text(_rule(options.horizon))
        counts = {
            "signals": "Raised",
            "duplicates": "Duplicate",
            "false_alarms": "False",
            "changes": "Changes",
            "detected": "Detected",
            "missed": "Missed",
        }
        shown = scores[list(counts)].rename(columns=counts)
        shown.insert(0, "Monitor", _monitors(scores))
        shown["Delay"] = cells.rounded(scores["delay"], decimals=1)
        caption = "Signals, and what they found."
        if scores["censored"].any():
            caption += " A change too close to the end to judge is not counted as missed."
        yield Table("detection", shown, caption, scores)

    for table in log.tables("metrics"):
        label = table.removeprefix("metrics/").removesuffix("/tests")
        if run_plots.is_test_table(log, table) and (tests := log.rows(table)):
            caption = f"The statistic of {label} against its threshold, in {tests:,} tests."
            if tests > run_plots.BINS:
                caption += " Of neighbouring tests, the one with the greatest excess is drawn."
            yield Plot(f"tests-{label}", plots.monitor_tests(log, label), caption)

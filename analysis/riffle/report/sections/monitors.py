"""How well each monitor found the true changes."""

from collections.abc import Iterator

import pandas as pd

from riffle import detection, flags, plots
from riffle.log import Log
from riffle.plots import of_run as run_plots
from riffle.report import cells, monitor_cautions, monitor_ranking
from riffle.report.blocks import Block, Caution, Options, Plot, Table, Text
from riffle.run_set import RunSet

TITLE = "Detection"
ORDER = 40
ALL_RUNS = True
HEADINGS = {
    "signals": "Raised",
    "all_changed": "Of which all-changed",
    "duplicates": "Duplicate",
    "late": "Late",
    "false_alarms": "False",
    "miss_rate": "Changes missed",
    "delay": "Delay if detected",
    "restricted_delay": "Restricted delay",
    "skill": "Skill",
}


def _rule(horizon: int) -> str:
    return (
        f"The first signal within {cells.counted(horizon, 'item')} of a change detects it, and "
        "later ones within that span are duplicates. After a miss, the next signal that names the "
        "filter is late. The rest are false. One all-changed answers every filter's change. "
        "Suspicions are scored apart from alarms. The restricted delay is the mean delay in items, "
        "with a miss counted as that whole span. Skill is the share of it that the signals save "
        "over the same signals at a random offset: 1 if immediate, and about 0 if blind."
    )


def _monitors(table: pd.DataFrame) -> list[str]:
    rows = zip(table["monitor"], table["shadow"], table["signal"], strict=True)
    return [
        label + " (shadow)" * shadow + " (suspicions)" * (signal == "suspicion")
        for label, shadow, signal in rows
    ]


def _named(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(name=_monitors(table))
    if "strategy" in table and table["strategy"].nunique() > 1:
        table["name"] += " in " + table["strategy"]
    return table


def _coverage(each_run: pd.DataFrame) -> Iterator[Block]:
    """The changes that no monitor could be expected to find, given a row of scores for each run."""
    changes, censored, unseen = each_run[["changes", "censored", "hardly_observed"]].sum()
    if censored:
        yield (Caution if censored == changes else Text)(
            f"{censored:,} of {cells.counted(changes, 'change')} came too close to the stream's "
            "end to be scored. A longer stream or a shorter --horizon would score them."
        )
    if scored := changes - censored:
        yield Text(
            f"{unseen:,} of {cells.counted(scored, 'scored change')} ({unseen / scored:.0%}) fell "
            f"on filters that were hardly observed, with fewer than {detection.FEW_OUTCOMES} "
            "outcomes within the horizon."
            + " A monitor has little to go on there; probes would give it more."
            * bool(unseen)
        )


def _coverage_by_strategy(each_run: pd.DataFrame, runs: RunSet) -> Iterator[Block]:
    each_run = each_run.assign(scored=each_run["changes"] - each_run["censored"])
    groups = each_run.groupby([*runs.setting_axes, "strategy"], sort=False)
    data = groups[["scored", "hardly_observed"]].sum().query("scored > 0").reset_index()
    shares = data["hardly_observed"] / data["scored"]
    if shares.nunique() > 1:
        data = cells.by_setting(data.assign(share=shares), runs)
        shown = cells.labels(data, runs, runs.setting_axes).assign(Changes=data["scored"])
        shown["Hardly observed"] = [f"{share:.0%}" for share in data["share"]]
        yield Table("hardly-observed", shown, "The scored changes of all seeds.", data)


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    dead, runs = runs.dead_filters(), runs.comparable()
    scores = runs.detection(options.horizon)
    if scores.empty:
        return
    yield Text(_rule(options.horizon))
    if dead:
        yield Caution(f"No monitor is ranked: {flags.quoted(dead)} failed on every call in a run.")
    else:
        yield from monitor_ranking.blocks(runs, options.horizon)
    each_run = scores.drop_duplicates([*runs.setting_axes, "strategy", "seed"])
    yield from _coverage(each_run)
    yield from _coverage_by_strategy(each_run, runs)

    keys = [*runs.setting_axes, "strategy", "monitor", "shadow", "signal"]
    data = cells.by_setting(cells.means(scores, list(HEADINGS), keys), runs)
    yield from monitor_cautions.blind(_named(data), runs.setting_axes)
    yield from monitor_cautions.late(_named(scores), options.horizon)
    if scores["all_changed"].any():
        yield from monitor_cautions.in_step(runs, options.horizon)
    shown = cells.labels(data, runs, runs.setting_axes).assign(Monitor=_monitors(data))
    for measure, heading in HEADINGS.items():
        if measure in ("signals", "all_changed", "duplicates", "late"):
            shown[heading] = cells.rounded(data[measure], decimals=1)
        else:
            shown[heading] = cells.with_interval(
                data[measure],
                data[f"{measure}_high"],
                percent=measure == "miss_rate",
                decimals=2 if measure == "skill" else 1,
            )
    caption = (
        "Signals in a run, and what they found. These monitors differ in their false alarms, so "
        "this table does not rank them."
    )
    yield Table("detection", shown, caption, data)


def of_run(log: Log, options: Options) -> Iterator[Block]:
    if detection.has_truth(log) and not (scores := detection.score(log, options.horizon)).empty:
        yield Text(_rule(options.horizon))
        yield from _coverage(scores[:1])
        yield from monitor_cautions.reversal(_named(scores), [])
        yield from monitor_cautions.blind(_named(scores), [])
        yield from monitor_cautions.late(_named(scores), options.horizon)
        counts = {name: HEADINGS[name] for name in list(HEADINGS)[:5]}
        counts |= {"changes": "Changes", "detected": "Detected", "missed": "Missed"}
        shown = scores[list(counts)].rename(columns=counts)
        shown.insert(0, "Monitor", _monitors(scores))
        for measure, decimals in (("delay", 1), ("restricted_delay", 1), ("skill", 2)):
            shown[HEADINGS[measure]] = cells.rounded(scores[measure], decimals)
        caption = "Signals, and what they found."
        if len(scores) > 1:
            caption += (
                " One run ranks no monitors: that takes several thresholds of each, and runs "
                "without a change, in which to count their false alarms."
            )
        yield Table("detection", shown, caption, scores)

    for table in log.tables("metrics"):
        label = table.removeprefix("metrics/").removesuffix("/tests")
        if run_plots.is_test_table(log, table) and (tests := log.rows(table)):
            caption = f"The statistic of {label} against its threshold, in {tests:,} tests."
            if tests > run_plots.BINS:
                caption += " Of neighbouring tests, the one with the greatest excess is drawn."
            yield Plot(f"tests-{label}", plots.monitor_tests(log, label), caption)

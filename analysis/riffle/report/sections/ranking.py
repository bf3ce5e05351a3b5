"""Which strategy costs least, and whether the differences are more than chance."""

import math
from collections.abc import Iterator

import pandas as pd

from riffle import flags, plots, stats
from riffle.report import cells, leaders, verdict
from riffle.report.blocks import Block, Caution, Options, Plot, Table
from riffle.run_set import RunSet

TITLE = "Ranking"
ORDER = 10
ALL_RUNS = True
SIGNIFICANT = stats.SIGNIFICANT  # a released name


def _compared(
    runs: RunSet, baseline: str, options: Options, by: list[str] | None = None
) -> pd.DataFrame:
    """A baseline that was picked for its low cost could have been any strategy."""
    found = runs.compare(baseline, by=by)
    if leaders.fixed_baseline(runs, options.baseline) is not None:
        return found
    pairs = math.ceil(found["p"].count() * len(runs.strategies) / 2)
    return found.assign(p_holm=stats.holm(found["p"], among=pairs))


def _differences(found: pd.DataFrame, baseline: str) -> dict[str, list[str]]:
    relative = found["relative"], found["relative_high"]
    return {
        f"Against {baseline}": cells.with_interval(*relative, percent=True, signed=True),
        "p (Holm)": cells.p_values(found["p_holm"]),
    }


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    summary = runs.summary()
    ranking, used = stats.ranking(summary, "cost", runs.setting_axes)
    if ranking.empty:
        return
    sound = summary[summary["flag"] == ""]
    yield from map(Caution, runs.unlike_answers())
    if dead := runs.dead_filters():
        count = cells.counted(int((summary["flag"] == flags.DEAD).sum()), "run")
        yield Caution(
            f"No winner is named: {flags.quoted(dead)} failed on every call in {count}. The "
            "figures below rest on the runs without a flag."
        )
    else:
        yield from verdict.blocks(runs, ranking, used)
    if left_out := len(summary) - len(used):
        apart = ", ".join(ranking["strategy"][~ranking["comparable"]])
        unflagged = " without a flag" if len(sound) < len(summary) else ""
        yield Caution(
            "The ranks rest on the settings and seeds that every ranked strategy "
            f"completed{unflagged}, which leaves out {cells.counted(left_out, 'complete run')}."
            + (f" Unranked, with the mean of other or too few runs: {apart}." if apart else "")
        )

    baseline = cells.baseline_of(runs, options.baseline)
    pooled = _compared(runs, baseline, options, by=[])
    counted = pd.concat([used, sound[~sound["strategy"].isin(used["strategy"])]])
    parts = counted.groupby("strategy")[["probe_cost", "evaluations"]].mean()
    differences = pooled.rename(columns={"low": "difference_low", "high": "difference_high"})
    errors = summary.groupby("strategy")["error_share"].mean()
    data = ranking.join(parts, on="strategy")
    data = data.merge(differences.drop(columns="seeds"), how="left", on="strategy")
    data = data.join(errors, on="strategy")
    shown = cells.labels(data, runs).assign(
        Runs=data["runs"],
        Cost=cells.with_interval(data["mean"], data["high"]),
        **{"Of which probes": cells.rounded(data["probe_cost"])},
        Evaluations=cells.rounded(data["evaluations"]),
        **({} if pooled.empty else _differences(data, baseline)),
    )
    several = not leaders.swept(runs).empty
    shown.insert(0, "Rank", data["rank"].mask(pd.Series(several, data.index)))
    shown["Errors"] = cells.shares(data["error_share"])
    if data["flagged"].any():
        shown["Flagged runs"] = data["flagged"]
    regret = ", which is the regret" if baseline == "gt" else ""
    caption = "Mean cost for an item" + (", over all settings." if runs.setting_axes else ".")
    if several:
        caption += " Every value on every seed, unranked, since the least of them is flattered."
    if not pooled.empty:
        tests = (
            "every pair" if leaders.fixed_baseline(runs, options.baseline) is None else "the table"
        )
        caption += (
            f" The difference from {baseline}{regret}{',' * bool(regret)} is paired by setting and "
            f"seed; p is the paired t-test's, with Holm's correction for {tests}."
        )
    caption += " Errors are the share of evaluations that failed, over all of a strategy's runs."
    yield Table("ranking", shown, caption, data)
    if not pooled.empty:
        bars = ", with 95% intervals" if pooled["low"].notna().any() else ""
        caption = f"Paired differences in cost from {baseline}{bars}."
        yield Plot("ranking", plots.against_baseline(runs, baseline), caption)

    if runs.setting_axes:
        each = _compared(runs, baseline, options).drop(columns=["seeds", "low", "high"])
        data = runs.means().merge(each, how="left", on=[*runs.setting_axes, "strategy"])
        data = cells.by_setting(data, runs)
        shown = cells.labels(data, runs, runs.setting_axes).assign(
            Seeds=data["seeds"],
            Cost=cells.with_interval(data["mean"], data["high"]),
            **({} if each.empty else _differences(data, baseline)),
        )
        yield Table("settings", shown, "The same, in each setting.", data)

"""Which strategy costs least, and whether the differences are more than chance."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riffle import flags, plots, stats
from riffle.export import number
from riffle.report import cells
from riffle.report.blocks import Block, Caution, Options, Plot, Table, Text
from riffle.run_set import RunSet

TITLE = "Ranking"
ORDER = 10
ALL_RUNS = True
SIGNIFICANT = 0.05


def _verdict(ranked: pd.DataFrame, used: pd.DataFrame, runs: RunSet) -> str:
    """The leader is chosen by the data, so its test is corrected for every pair."""
    first, second = ranked["strategy"].iloc[:2]
    found = stats.compare(used, second, "cost", runs.setting_axes, by=[])
    gap = found[found["strategy"] == first].iloc[0]
    if gap["difference"] == 0:
        return f"{first} and {second} tie for the least cost."
    lead = f"{first} costs least: {number(ranked['mean'].iloc[0])} an item"
    if gap["relative"] < 0:
        lead += f", {-gap['relative']:.1%} less than {second}"
    if np.isnan(gap["p"]):
        repeated = used["same_stream"].any()
        return f"{lead}, " + (
            "untested, as the seeds repeat one stream." if repeated else "on one seed."
        )
    p = min(1, gap["p"] * len(ranked) * (len(ranked) - 1) / 2)
    strength = "is significant" if p < SIGNIFICANT else "could be chance"
    shown = "< 0.001" if p < 0.001 else f"= {number(p, 2)}"
    return (
        f"{lead}. That lead {strength} (paired t-test, p {shown} after correcting for all pairs)."
    )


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
    ranked = ranking.dropna(subset="rank")
    sound = summary[summary["flag"] == ""]
    if dead := list(dict.fromkeys(name for run in runs.failures() for name in run.dead)):
        count = cells.counted(int((summary["flag"] == flags.DEAD).sum()), "run")
        yield Caution(
            f"No winner is named: {flags.quoted(dead)} failed on every call in {count}. The "
            "figures below rest on the runs without a flag."
        )
    elif len(ranked) > 1:
        among = "Among the runs without a flag, " if len(sound) < len(summary) else ""
        yield Text(among + _verdict(ranked, used, runs))
    if left_out := len(summary) - len(used):
        apart = ", ".join(ranking["strategy"][~ranking["comparable"]])
        unflagged = " without a flag" if len(sound) < len(summary) else ""
        yield Caution(
            "The ranks rest on the settings and seeds that every ranked strategy "
            f"completed{unflagged}, which leaves out {cells.counted(left_out, 'complete run')}."
            + (f" Unranked, with the mean of other or too few runs: {apart}." if apart else "")
        )

    baseline = cells.baseline_of(runs, options.baseline)
    pooled = runs.compare(baseline, by=[])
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
    shown.insert(0, "Rank", data["rank"])
    shown["Errors"] = cells.shares(data["error_share"])
    if data["flagged"].any():
        shown["Flagged runs"] = data["flagged"]
    regret = ", which is the regret" if baseline == "gt" else ""
    caption = "Mean cost for an item" + (", over all settings." if runs.setting_axes else ".")
    if not pooled.empty:
        caption += (
            f" The difference from {baseline}{regret}{',' * bool(regret)} is paired by setting and "
            "seed; p is the paired t-test's, with Holm's correction for the table."
        )
    caption += " Errors are the share of evaluations that failed, over all of a strategy's runs."
    yield Table("ranking", shown, caption, data)
    if not pooled.empty:
        bars = ", with 95% intervals" if pooled["low"].notna().any() else ""
        caption = f"Paired differences in cost from {baseline}{bars}."
        yield Plot("ranking", plots.against_baseline(runs, baseline), caption)

    if runs.setting_axes:
        each = runs.compare(baseline).drop(columns=["seeds", "low", "high"])
        data = runs.means().merge(each, how="left", on=[*runs.setting_axes, "strategy"])
        data = cells.by_setting(data, runs)
        shown = cells.labels(data, runs, runs.setting_axes).assign(
            Seeds=data["seeds"],
            Cost=cells.with_interval(data["mean"], data["high"]),
            **({} if each.empty else _differences(data, baseline)),
        )
        yield Table("settings", shown, "The same, in each setting.", data)

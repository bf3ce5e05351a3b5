"""Warnings where a column of the detection table, read alone, would give the wrong idea.

The tables here have a row for each monitor, with its scores and a `name` for the reader.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from riffle import axes
from riffle.report import cells
from riffle.report.blocks import Caution
from riffle.run_set import RunSet

# A monitor that misses less than this share, with a skill below it too, owes its record to chance.
LITTLE = 0.25
NAMED = 3


def _where(row: Any, settings: Sequence[str]) -> str:
    return f" at {axes.describe({axis: row[axis] for axis in settings})}" * bool(settings)


def _listed(texts: Sequence[str]) -> str:
    more = len(texts) - NAMED
    return "; ".join(texts[:NAMED]) + f"; and {more:,} more" * (more > 0)


def reversal(table: pd.DataFrame, settings: Sequence[str]) -> Iterator[Caution]:
    """The widest gap in restricted delay between two monitors that the mean delay orders the other
    way round. If there is a column `rate`, the restricted delays are those at that rate."""
    contest = [*settings, "signal", *["rate"] * ("rate" in table)]
    scores = table[[*contest, "name", "delay", "restricted_delay", "miss_rate", "false_alarm_rate"]]
    pairs = scores.merge(scores, on=contest, suffixes=("", "_other"))
    gap, sooner, misses, alarms = (
        pairs[score] - pairs[f"{score}_other"]
        for score in ("restricted_delay", "delay", "miss_rate", "false_alarm_rate")
    )
    noisier = (alarms > 0) & ("rate" in table)
    gap = gap[(gap > 0) & (sooner < 0) & ((misses > 0) | noisier)]
    if gap.empty:
        return
    at = gap.idxmax()
    pair = pairs.loc[[at]].iloc[0]
    causes = [
        f"leaves out the misses ({pair['miss_rate']:.0%} against {pair['miss_rate_other']:.0%})"
    ] * bool(misses[at] > 0)
    if noisier[at]:
        causes.append(
            f"ignores the false alarms ({pair['false_alarm_rate']:.3g} against "
            f"{pair['false_alarm_rate_other']:.3g} in 1,000 items)"
        )
    fair = f" at {pair['rate']:.3g} false alarms" if "rate" in table else ""
    yield Caution(
        f"Do not rank by the mean delay of the changes detected. It puts {pair['name']} ahead of "
        f"{pair['name_other']}{_where(pair, settings)}, by {pair['delay']:.1f} items against "
        f"{pair['delay_other']:.1f}, because it {' and '.join(causes)}. The restricted "
        f"delay{fair} reverses their order."
    )


def blind(table: pd.DataFrame, settings: Sequence[str]) -> Iterator[Caution]:
    lucky = table[(table["miss_rate"] < LITTLE) & (table["skill"] < LITTLE)]
    if len(lucky):
        each = [
            f"{row['name']} misses {row['miss_rate']:.0%} with a skill of {row['skill']:z.2f}"
            + _where(row, settings)
            for row in lucky.sort_values("miss_rate", kind="stable").to_dict("records")
        ]
        yield Caution(
            "Few misses are no merit where signals are so frequent that a blind clock would miss "
            f"as few: {_listed(each)}."
        )


def late(table: pd.DataFrame, horizon: int) -> Iterator[Caution]:
    """From the scores of single runs, with the `name` of each monitor."""
    counts = table.groupby("name", sort=False)["late"].sum().sort_values(ascending=False)
    if total := counts.sum():
        each = [f"{count:,} of {name}" for name, count in counts[counts > 0].items()]
        yield Caution(
            f"{cells.counted(total, 'signal')} named a changed filter only after the horizon of "
            f"{cells.counted(horizon, 'item')}: {_listed(each)}. A late signal is not false, but "
            "its change counts as missed. A longer --horizon would count it as a detection."
        )


def in_step(runs: RunSet, horizon: int) -> Iterator[Caution]:
    """Rotation cannot show that a clock is blind, if the changes of all seeds keep its time."""
    begins = runs.table("truth/changes", ["item"])
    spans = begins.assign(_all=0).groupby(["_all", *runs.setting_axes], sort=False)["item"]
    ends = spans.agg(["min", "max"]).reset_index()
    for row in ends[ends["max"] - ends["min"] < horizon][:1].to_dict("records"):
        first, last = int(row["min"]), int(row["max"])
        when = f"at item {first:,}" if first == last else f"from item {first:,} to {last:,}"
        yield Caution(
            f"All changes of the runs{_where(row, runs.setting_axes)} begin {when}. A monitor that "
            "signals or tests on a schedule can be in or out of step with them, so that luck sets "
            "its delay and skill. Spread the changes over the stream to rule that out."
        )

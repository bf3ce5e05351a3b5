"""The texts in the report's tables."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from riffle import axes, stats
from riffle.export import MINUS, MISSING, number
from riffle.log import Log
from riffle.report import leaders
from riffle.run_set import RunSet

PLUS_MINUS = "\N{PLUS-MINUS SIGN}"


def with_interval(
    means: pd.Series,
    highs: pd.Series,
    *,
    percent: bool = False,
    signed: bool = False,
    decimals: int | None = None,
) -> list[str]:
    """Each mean and its interval's half width, to the same decimals all down the column."""
    scale, unit = (100, "%") if percent else (1, "")
    largest = float(means.abs().max()) * scale
    if decimals is None:
        fixed = percent or not 0 < largest < math.inf
        decimals = 1 if fixed else max(0, 3 - math.floor(math.log10(largest)))

    def cell(mean: float, high: float) -> str:
        if math.isnan(mean):
            return MISSING
        if mean == 0 and not high > 0:
            return "0" + unit
        text = f"{mean * scale:{'+' if signed else ''}z,.{decimals}f}{unit}".replace("-", MINUS)
        margin = (high - mean) * scale
        return text if math.isnan(margin) else f"{text} {PLUS_MINUS} {margin:,.{decimals}f}"

    return [cell(mean, high) for mean, high in zip(means, highs, strict=True)]


def rounded(values: pd.Series, decimals: int | None = None) -> list[str]:
    return with_interval(values, values * math.nan, decimals=decimals)


def p_values(values: pd.Series) -> list[str]:
    return ["< 0.001" if p < 0.001 else number(p, 2) for p in values]


def shares(values: Iterable[float]) -> list[str]:
    """Of errors. Only none is "0%", and only all "100%"."""

    def cell(share: float) -> str:
        if share in (0, 1):
            return f"{share:.0%}"
        return "< 0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"

    return [cell(share) for share in values]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def first_of(most: int, count: int, plural: str) -> str:
    """For a caption, where some are left out."""
    return f" Only the first {most} of {count:,} {plural} are shown." if count > most else ""


def first_settings(most: int, table: pd.DataFrame, by: Sequence[str]) -> str:
    return first_of(most, table.groupby(list(by)).ngroups if by else 1, "settings")


def _is_estimate(log: Log) -> bool:
    """An oracle that claims a floor logs the share of items that reach it, as `proven`."""
    proofs = [table for table in log.tables("/metrics") if table.endswith("/proven")]
    return any((log.table(table)["share"] < 1).any() for table in proofs)


def labels(table: pd.DataFrame, runs: RunSet, settings: Sequence[str] = ()) -> pd.DataFrame:
    """The first columns of a table: the setting, and the strategy with oracles and gates marked."""
    names = axes.short_names(runs.setting_axes)
    summary = runs.summary()
    oracles = set(summary["strategy"][summary["oracle"]])
    shown = pd.DataFrame({names[axis]: table[axis].map(axes.show) for axis in settings})
    marks = dict.fromkeys(oracles, " (oracle)")
    for name, log in zip(summary["strategy"], runs, strict=True):
        if log.promised_recall:
            marks[name] = " (oracle, may skip)" if log.oracle else " (may skip)"
        if log.oracle and _is_estimate(log):
            marks[name] = " (oracle, estimate)"
    exact = table.get("promise.recall", pd.Series(0, table.index)) == 1
    strategies = [
        name + ("" if is_exact and name not in oracles else marks.get(name, ""))
        for name, is_exact in zip(table["strategy"], exact, strict=True)
    ]
    return shown.reindex(table.index).assign(Strategy=strategies)


def baseline_of(runs: RunSet, chosen: str | None) -> str:
    fixed = leaders.fixed_baseline(runs, chosen)
    return [*leaders.in_order(runs), *runs.strategies][0] if fixed is None else fixed


def by_setting(table: pd.DataFrame, runs: RunSet) -> pd.DataFrame:
    """With the rows of one setting together, in the order that settings first appear."""
    if not runs.setting_axes:
        return table
    setting = table.groupby(runs.setting_axes, sort=False).ngroup()
    return table.loc[setting.sort_values(kind="stable").index].reset_index(drop=True)


def means(table: pd.DataFrame, measures: Sequence[str], by: Sequence[str]) -> pd.DataFrame:
    """A row for each group, with MEASURE, MEASURE_low and MEASURE_high for each measure."""
    each = {measure: stats.intervals(table, measure, by) for measure in measures}
    found = each[measures[0]][list(by)].copy()
    for measure, own in each.items():
        found[[measure, f"{measure}_low", f"{measure}_high"]] = own[["mean", "low", "high"]]
    return found

"""Figures that compare monitors. Error bars are 95% intervals over seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from pandas.api.types import is_list_like

from riffle import axes, chance
from riffle.errors import InputError
from riffle.plots._facets import BARS, MOST_PANELS, by_setting
from riffle.plots.style import INK, legend, looks, panels, plain, styled
from riffle.run_set import RunSet
from riffle.tradeoff import CURVE, NO_QUIET_RUNS

RATE = "false_alarm_rate"
LINEAR_BELOW = 0.1
LONGEST_TITLE = 96  # A title spans both panels of its row.
LABELS = {
    "restricted_delay": "Restricted delay (items)",
    "delay": "Mean delay (items)",
    "miss_rate": "Changes missed",
}
CLOCKS = {"restricted_delay": chance.clock_delay, "miss_rate": chance.clock_miss_rate}
SCOPES = {"all filters": " (all-changed)", "both": " (also all-changed)"}


def _checked(curves: Any, settings: Any) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The table with plain types, whatever it was stored in; its settings; the measures to draw."""
    if isinstance(curves, RunSet):
        curves = curves.tradeoff()
    if not isinstance(curves, pd.DataFrame):
        raise InputError(
            f"plots.tradeoff takes runs or runs.tradeoff(), not {type(curves).__name__}"
        )
    curves = curves.loc[:, ~curves.columns.duplicated()].rename(columns=str).reset_index(drop=True)
    # A table that release 0.1 saved has only the mean delay.
    measures = ["restricted_delay" if "restricted_delay" in curves else "delay", "miss_rate"]
    numbers = [RATE, *measures, *(f"{measure}_high" for measure in measures)]
    numbers += ["miss_delay"] * ("restricted_delay" in measures)
    if lacking := [name for name in [*CURVE, *numbers] if name not in curves]:
        raise InputError(f'the table has no column "{lacking[0]}"; pass that of runs.tradeoff()')
    table = curves.astype(object).mask(curves.isna(), axes.UNSET).map(axes.as_value)
    for name in numbers:
        values = pd.to_numeric(table[name], errors="coerce").astype(float)
        table[name] = values.where(np.isfinite(values))
    named = [] if settings is None else list(settings) if is_list_like(settings) else [settings]
    axes.require(named, list(table.columns))
    # Points of different settings lie on no one curve, so those that vary always get panels. The
    # index that to_csv writes is no setting.
    leading = table.iloc[:, : list(table.columns).index("family")].filter(regex="^(?!Unnamed: )")
    named = named or list(leading.columns[leading.nunique() > 1])
    return table, named, measures


def _draw(panel: Axes, points: pd.DataFrame, measure: str, look: dict[str, Any]) -> Any:
    points = points.sort_values([RATE, measure], ascending=[True, False])
    margin = (points[f"{measure}_high"] - points[measure]).clip(lower=0)
    drawn = panel.errorbar(points[RATE], points[measure], margin, **BARS, **look)
    for bar in (*drawn.lines[1], *drawn.lines[2]):
        bar.set_alpha(0.45)
    return drawn.lines[0]


@styled
def tradeoff(curves: pd.DataFrame | RunSet, settings: Sequence[str] = ()) -> Figure:
    """Restricted delay and misses against false alarms, beside a blind clock's, from runs or their
    `tradeoff()`. Each of the first MOST_PANELS settings has a row of panels. Monitors that signal
    `all-changed` have hollow marks. The rate's scale is linear near 0, and then logarithmic."""
    table, named, measures = _checked(curves, settings)
    facets = by_setting(table, named, LONGEST_TITLE)[:MOST_PANELS] or [("", table)]
    figure, grid = panels(2 * len(facets), 2.3 if len(facets) == 1 else 1.8, 2, sharex=True)
    look = looks(table[CURVE].itertuples(index=False, name=None))
    widest = 1.5 * np.nanmax([2, *table[RATE]])
    rates = np.append(0, np.geomspace(LINEAR_BELOW / 10, widest, 200))
    entries: dict[str, Any] = {}
    clock = {}
    for row, (title, part) in enumerate(facets):
        delay, misses = pair = grid[2 * row : 2 * row + 2]
        for curve, points in part.groupby(CURVE, sort=False):
            family, plugin, signal = curve
            general = SCOPES.get(points["scope"].iloc[0], "") if "scope" in points else ""
            name = plain(plugin if table["family"].nunique() == 1 else f"{plugin} in {family}")
            name += " (suspicions)" * (signal == "suspicion") + general
            own = look[curve] | ({"markerfacecolor": "white"} if general else {})
            for panel, measure in zip(pair, measures, strict=True):
                entries[name] = _draw(panel, points, measure, own)
        if "restricted_delay" in measures and len(part):
            for panel, measure in zip(pair, measures, strict=True):
                blind = CLOCKS[measure](rates, part["miss_delay"].mean())
                (clock["blind clock"],) = panel.plot(rates, blind, "--", c=INK, lw=0.9, zorder=1.9)
        if part["miss_rate"].isna().all():
            misses.text(0.95, 0.9, "No change was scored", ha="right", transform=misses.transAxes)
        delay.set(title=title, ylabel=LABELS[measures[0]])
        delay.set_ylim(bottom=0)
        misses.set(ylabel=LABELS["miss_rate"], ylim=(-0.04, 1.04))
        misses.yaxis.set_major_formatter(PercentFormatter(1))
    grid[0].set_xscale("symlog", linthresh=LINEAR_BELOW, linscale=0.4)
    grid[0].set_xlim(-LINEAR_BELOW / 4, widest)
    grid[0].xaxis.set_major_formatter("{x:g}")
    mixed = NO_QUIET_RUNS in list(table.get("false_alarms_from", []))
    figure.supxlabel("False alarms per 1,000 items" + ", counted among changes" * mixed)
    legend(figure, entries | clock)
    return figure

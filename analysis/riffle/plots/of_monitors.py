"""Figures that compare monitors. Error bars are 95% intervals over seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from riffle.plots._facets import BARS, MOST_PANELS, by_setting
from riffle.plots.style import legend, looks, panels, plain, styled
from riffle.tradeoff import CURVE


@styled
def tradeoff(curves: pd.DataFrame, settings: Sequence[str] = ()) -> Figure:
    """Delay and misses against false alarms, from `Runs.tradeoff`, with a row of panels for each
    of the first MOST_PANELS settings. The rate's scale is linear near 0, and then logarithmic."""
    facets = by_setting(curves, settings)[:MOST_PANELS]
    figure, grid = panels(2 * len(facets), 2.2, across=2, sharex=True)
    look = looks(curves[CURVE].itertuples(index=False, name=None))
    entries: dict[str, Any] = {}
    for row, (title, part) in enumerate(facets):
        delay, misses = grid[2 * row : 2 * row + 2]
        for curve, points in part.groupby(CURVE, sort=False):
            family, plugin, signal = curve
            name = plain(plugin if curves["family"].nunique() == 1 else f"{plugin} in {family}")
            name += " (suspicions)" if signal == "suspicion" else ""
            points = points.sort_values(["false_alarm_rate", "miss_rate"], ascending=[True, False])
            for panel, measure in ((delay, "delay"), (misses, "miss_rate")):
                margin = points[f"{measure}_high"] - points[measure]
                rate = points["false_alarm_rate"]
                drawn = panel.errorbar(rate, points[measure], margin, **BARS, **look[curve])
                entries[name] = drawn.lines[0]
        delay.set(title=title, ylabel="Mean delay (items)")
        delay.set_ylim(bottom=0)
        misses.set(ylabel="Changes missed", ylim=(-0.04, 1.04))
        misses.yaxis.set_major_formatter(PercentFormatter(1))
    grid[0].set_xscale("symlog", linthresh=1)
    grid[0].set_xlim(-0.08, max(1, 1.5 * np.max(curves["false_alarm_rate"].to_numpy(), initial=0)))
    grid[0].xaxis.set_major_formatter("{x:g}")
    figure.supxlabel("False alarms per 1,000 items")
    legend(figure, entries)
    return figure

"""Figures of recall and time under [overload], from the tables of riffle.overload."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from riffle import axes, stats
from riffle.errors import InputError
from riffle.plots._facets import BARS
from riffle.plots.style import INK, legend, looks, panels, plain, styled

MOST_PANELS = 12
MOST_RATES = 45


def _faceted(
    table: pd.DataFrame,
    by: Sequence[str],
    labels: tuple[str, str],
    draw: Callable[[Axes, pd.DataFrame, dict[str, Any]], Any],
) -> Figure:
    """A panel for each value of `by`, in which `draw` adds each strategy's series."""
    if "flag" in table and (table := table[table["flag"] == ""]).empty:
        raise InputError("there is no run without a flag to draw; see runs.cautions()")
    parts = list(table.groupby(list(by), sort=False)) if by else [((), table)]
    across = 2 if len(parts) == 4 else 3
    figure, grid = panels(min(len(parts), MOST_PANELS), 1.9, across, sharey=True)
    look = looks(table["strategy"])
    entries = {}
    for panel, (values, part) in zip(grid, parts, strict=False):
        shown = [axes.show(axes.as_value(value)).rpartition("/")[2] for value in values]
        panel.set_title(plain(", ".join(shown), 36))
        for name, own in part.groupby("strategy", sort=False):
            entries[plain(name)] = draw(panel, own, look[name])
    figure.supxlabel(labels[0])
    figure.supylabel(labels[1])
    legend(figure, entries)
    return figure


@styled
def recall_against_overload(windows: pd.DataFrame, by: Sequence[str] = ()) -> Figure:
    """Means over windows, with 95% intervals over seeds. Many different rates are grouped."""
    rates = windows["overload"].round(2)
    if rates.nunique() > MOST_RATES:
        rates = rates.groupby(pd.qcut(rates, 12, duplicates="drop"), observed=True).transform(
            "mean"
        )

    def draw(panel: Axes, own: pd.DataFrame, look: dict[str, Any]) -> Any:
        found = stats.intervals(own, "recall", ["overload"]).sort_values("overload")
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        margin = found["high"] - found["mean"]
        return panel.errorbar(found["overload"], found["mean"], margin, **BARS, **look)

    return _faceted(windows.assign(overload=rates), by, ("Overload", "Recall"), draw)


@styled
def time_against_deadline(windows: pd.DataFrame, by: Sequence[str] = ()) -> Figure:
    """The share of windows that had ended by each share of the deadline."""

    def draw(panel: Axes, own: pd.DataFrame, look: dict[str, Any]) -> Any:
        shares = np.linspace(0, 1, 201)
        times = np.quantile(own["used"] / own["deadline"], shares, method="inverted_cdf")
        panel.axvline(1, color=INK, linewidth=0.8, linestyle="--")
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        return panel.plot(times, shares, markevery=40, **look)[0]

    return _faceted(windows, by, ("Time used, as a share of the deadline", "Windows ended"), draw)


@styled
def recall_by_window(windows: pd.DataFrame, by: Sequence[str] = ()) -> Figure:
    """Of one seed. A band is the shedder's own 95% interval."""

    def draw(panel: Axes, own: pd.DataFrame, look: dict[str, Any]) -> Any:
        band = own["window"], own["recall_low"], own["recall_high"]
        panel.fill_between(*band, color=look["color"], alpha=0.15, linewidth=0)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        return panel.plot(own["window"], own["recall"], markevery=len(own) // 60 + 1, **look)[0]

    return _faceted(windows, by, ("Window", "Recall"), draw)

"""Figures that compare runs. Error bars are 95% intervals over seeds."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from riffle import axes, costs, stats
from riffle.errors import InputError
from riffle.plots._facets import BARS, MOST_PANELS, by_setting
from riffle.plots.of_monitors import tradeoff as tradeoff
from riffle.plots.style import INK, SHADE, cost_label, legend, looks, panels, plain, styled
from riffle.run_set import RunSet

MOST_TICKS = 12
TIME_BINS = 150


def _oracles(table: pd.DataFrame, column: str = "strategy") -> set[str]:
    return set(table[column][table["oracle"]])


def _name(strategy: str, oracles: set[str]) -> str:
    return plain(strategy) + (" (oracle)" if strategy in oracles else "")


def _measure_label(runs: RunSet, measure: str) -> str:
    units = {log.cost_unit for log in runs}
    cost = cost_label(units.pop() if len(units) == 1 else "")
    if measure == "cost":
        return cost
    if measure == "balanced":
        return f"{cost},\nduring and after the change"
    return f"{cost}, {measure} stage" if measure in costs.STAGES else measure.replace("_", " ")


def moves_with(table: pd.DataFrame, axis: str, other: str) -> bool:
    """Whether `axis` decides `other`, as with paired axes."""
    return bool(table.groupby(axis, sort=False)[other].nunique().max() <= 1)


def _differences_panel(
    strategies: list[str], oracles: set[str], baseline: str, measure: str
) -> tuple[Figure, Axes]:
    figure, (panel,) = panels(1, 0.15 + 0.23 * len(strategies))
    panel.axvline(0, color=INK, linewidth=0.8, linestyle="--")
    panel.set_yticks(range(len(strategies)), [_name(name, oracles) for name in strategies])
    panel.set_ylim(max(len(strategies), 1) - 0.4, -0.6)
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    panel.set_xlabel(f"Difference in {measure.replace('_', ' ')} from {_name(baseline, oracles)}")
    return figure, panel


@styled
def against_baseline(runs: RunSet, baseline: str = "gt", measure: str = "cost") -> Figure:
    """Each strategy's paired difference from the baseline, as a share of it, over all settings."""
    summary = runs.summary()
    oracles = _oracles(summary)
    look = looks(runs.strategies, oracles)
    found = runs.compare(baseline, measure, by=[]).sort_values("relative")
    figure, panel = _differences_panel(list(found["strategy"]), oracles, baseline, measure)
    for place, row in enumerate(found.to_dict("records")):
        margin = row["relative_high"] - row["relative"]
        panel.errorbar(row["relative"], place, xerr=margin, **BARS, **look[row["strategy"]])
    return figure


@styled
def by_seed(runs: RunSet, baseline: str = "gt", measure: str = "cost") -> Figure:
    """What `against_baseline` takes the mean of: a dot for each seed."""
    runs.warn()
    summary = runs.summary()
    oracles = _oracles(summary)
    look = looks(runs.strategies, oracles)
    seeds = stats.seed_differences(summary, baseline, measure, runs.setting_axes, ["strategy"])
    means = seeds.groupby("strategy")["relative"].mean().sort_values()
    figure, panel = _differences_panel(list(means.index), oracles, baseline, measure)
    for place, (name, mean) in enumerate(means.items()):
        own = seeds[seeds["strategy"] == name].sort_values("seed")["relative"]
        apart = np.linspace(-0.2, 0.2, len(own) + 2)[1:-1]
        panel.plot(own, place + apart, "o", color=look[name]["color"], alpha=0.6, mew=0)
        panel.vlines(mean, place - 0.35, place + 0.35, color=INK, linewidth=1.2)
    return figure


def _positions(panel: Axes, values: list[axes.Value], narrow: bool) -> dict[axes.Value, float]:
    """Numbers lie on a scale, a logarithmic one if that spaces them better; others lie evenly."""
    numbers = [float(value) for value in values if not isinstance(value, str)]
    if len(numbers) < len(values) or not np.isfinite(numbers).all():
        places = list(map(float, range(len(values))))
        panel.set_xlim(-0.4, len(values) - 0.6)
    else:
        places = numbers
        if len(places) > 2 and places[0] > 0 and _gap(np.log(places)) > 2 * _gap(places):
            panel.set_xscale("log")
            panel.minorticks_off()
        if len(places) > MOST_TICKS or _gap(panel.xaxis.get_transform().transform(places)) < 0.04:
            return dict(zip(values, places, strict=True))
    labels = [plain(axes.show(value), 24) for value in values]
    crowded = len(labels) * max(map(len, labels)) > (28 if narrow else 90)
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    panel.set_xticks(places, labels, **slant)
    return dict(zip(values, places, strict=True))


def _gap(places: Any) -> float:
    """The least gap between neighbours, as a share of the whole."""
    return float(np.diff(places).min() / np.ptp(places)) if len(places) > 1 else 1.0


def _dodged(panel: Axes, own: Any, places: dict[axes.Value, float], series: int, count: int) -> Any:
    """Shifts each series a little sideways, so that error bars do not hide one another."""
    scale = panel.xaxis.get_transform()
    ticks = scale.transform(np.array(list(places.values())))
    width = (np.ptp(ticks) or 1) * min(0.008 * count, 0.3 * _gap(ticks))
    shift = width * (series - (count - 1) / 2) / count
    return scale.inverted().transform(scale.transform(own.to_numpy(float)) + shift)


def sweep_facets(runs: RunSet, axis: str) -> tuple[list[str], list[str]]:
    """The other axes that `sweep` gives panels to, and those that it must average over."""
    keys = runs.keys()
    others = [other for other in runs.setting_axes if not moves_with(keys, axis, other)]
    split: list[str] = []
    for other in others:
        if len(keys[[*split, other]].drop_duplicates()) <= MOST_PANELS:
            split.append(other)
    return split, [other for other in others if other not in split]


@styled
def sweep(runs: RunSet, axis: str, measure: str = "cost") -> Figure:
    """A measure against one axis, with a line for each strategy. Against a strategy's parameter,
    the strategies that lack it are level lines."""
    axes.require([axis], runs.axes)
    runs.warn()
    table = runs.summary()
    table["series"] = table["strategy"]
    if axis in runs.strategy_axes:
        rest = [other for other in runs.strategy_axes if not moves_with(table, axis, other)]
        table["series"] = [
            axes.with_parameters(row["family"], {k: row[k] for k in rest if row[k] != axes.UNSET})
            for row in table.to_dict("records")
        ]
    oracles = _oracles(table, "series")
    look = looks(table["series"], oracles)
    values = sorted(set(table[axis]), key=axes.natural_order)
    if axis in runs.strategy_axes:
        values = [value for value in values if value != axes.UNSET]

    facets = by_setting(table, sweep_facets(runs, axis)[0])
    figure, grid = panels(len(facets), 2.5 if len(facets) == 1 else 2.0, across=2)
    entries: dict[str, Any] = {}
    for panel, (title, part) in zip(grid, facets, strict=True):
        places = _positions(panel, values, len(facets) > 1)
        means = stats.intervals(part, measure, ["series", axis])
        means["place"] = means[axis].map(places)
        for series, points in means.groupby("series", sort=False):
            name, own = _name(str(series), oracles), look[series]
            if points["place"].isna().all():
                level: dict[str, Any] = {**own, "marker": ""}
                entries[name] = panel.axhline(points["mean"].iloc[0], **level)
                continue
            points = points.sort_values("place")
            margin = points["high"] - points["mean"]
            beside = _dodged(panel, points["place"], places, list(look).index(series), len(look))
            drawn = panel.errorbar(beside, points["mean"], margin, **BARS, **own)
            entries[name] = drawn.lines[0]
        panel.set_title(title)
    label = _measure_label(runs, measure)
    if len(grid) == 1:
        grid[0].set(xlabel=plain(axis), ylabel=label)
    else:
        figure.supxlabel(plain(axis))
        figure.supylabel(label.replace("\n", " "))
    legend(figure, entries)
    return figure


@styled
def mean_cost_over_time(runs: RunSet) -> Figure:
    """Each strategy's cost by window, as the mean over seeds, in the first MOST_PANELS settings."""
    runs.warn()
    table = runs.summary().query("flag == ''")
    if table.empty:
        raise InputError("there is no complete run without a flag to draw; see runs.cautions()")
    oracles = _oracles(table)
    look = looks(runs.strategies, oracles)
    facets = by_setting(table, runs.setting_axes)[:MOST_PANELS]
    figure, grid = panels(len(facets), 2.5 if len(facets) == 1 else 1.8, across=2)
    entries: dict[str, Any] = {}
    for panel, (title, part) in zip(grid, facets, strict=True):
        for strategy, own in part.groupby("strategy", sort=False):
            curves = [costs.cost_curve(runs[index], by_window=True) for index in own.index]
            edges, _ = min(curves, key=lambda curve: curve.items).binned(TIME_BINS)
            spent = np.mean([np.interp(edges, c.edges, c.spent) for c in curves], axis=0)
            (entries[_name(str(strategy), oracles)],) = panel.plot(
                (edges[:-1] + edges[1:]) / 2,
                np.diff(spent) / np.diff(edges),
                markevery=max(1, len(edges) // 15),
                markersize=3,
                **look[strategy],
            )
        start, stop = costs.stages(runs[part.index[0]]).get("varying", (0, 0))
        if stop > start:
            entries["varying stage"] = panel.axvspan(start, stop, color=SHADE, zorder=0)
        panel.set_title(title)
        panel.set_xlim(0, max(part["items"].max(), 1))
    figure.supxlabel("Item")
    figure.supylabel(_measure_label(runs, "cost"))
    legend(figure, entries)
    return figure

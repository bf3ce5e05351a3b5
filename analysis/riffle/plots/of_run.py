"""Figures of one run. Long tables are read in pieces, and reduced to what a page can show."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from riffle import costs, detection
from riffle.hdf5 import Array
from riffle.log import Log
from riffle.plots.style import (
    COLOURS,
    GREY,
    INK,
    SHADE,
    WIDTH,
    Chart,
    cost_label,
    legend,
    panels,
    plain,
    styled,
)

BINS = 600
COST_BINS = 120
MAP_FILTERS = 100
SHOWN_FILTERS = 6
METRIC_ROWS = 1500
METRIC_COLUMNS = 9
BLUE, RED, GREEN = COLOURS[:3]
VERDICT_LOOKS = (
    ("detection", GREEN, 0.3),
    ("duplicate", GREY, 0.1),
    ("false", RED, -0.3),
    ("late", BLUE, -0.1),
)


def _item_axis(panel: Axes, log: Log) -> dict[str, Any]:
    """Spans the stream and shades its varying stage. Returns the legend's entry for that."""
    panel.set_xlim(0, max(log.items, 1))
    start, stop = costs.stages(log).get("varying", (0, 0))
    if stop <= start:
        return {}
    return {"varying stage": panel.axvspan(start, stop, color=SHADE, zorder=0)}


def _ticks(panel: Axes, items: Array, level: float, colour: str, log: Log, size: float) -> Any:
    """At most one mark for each bin of items."""
    _, first = np.unique(items * BINS // max(log.items, 1), return_index=True)
    levels = np.full(len(first), level)
    return panel.plot(items[first], levels, "|", color=colour, markersize=size, mew=0.9)[0]


@styled
def cost_over_time(log: Log, horizon: int = detection.HORIZON) -> Figure:
    """The cost, above a row of marks for the true changes and for each monitor's signals."""
    raised = [signals for signals in detection.signals(log) if len(signals.item)]
    changes = detection.true_changes(log) if detection.has_truth(log) else None
    lanes = [] if changes is None else ["true changes"]
    lanes += [
        plain(f"{s.source.label} {s.signal}s", 30) + (" (shadow)" if s.source.shadow else "")
        for s in raised
    ]
    heights = [2.0, 0.1 + 0.32 * len(lanes)] if lanes else [2.0]
    figure = Chart(figsize=(WIDTH, 0.6 + sum(heights)), layout="constrained")
    grid = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]

    entries = {}
    edges, cost = costs.cost_curve(log).binned(COST_BINS)
    if len(cost):
        name = f"mean of {edges[1]:,} items" if edges[1] > 1 else "cost"
        entries[name] = grid[0].stairs(cost, edges, baseline=None, color=BLUE, linewidth=1.1)
    windows = log.arrays("windows", ["start", "stop", "probe_cost"])
    if windows["probe_cost"].any():
        spent = np.append(0, np.cumsum(windows["probe_cost"]))
        edges, cost = costs.CostCurve(np.append(0, windows["stop"]), spent).binned(COST_BINS)
        entries["of which probes"] = grid[0].stairs(cost, edges, fill=True, color=COLOURS[4])
    grid[0].set_ylim(bottom=0)
    grid[0].set_ylabel(cost_label(log.cost_unit))
    entries |= _item_axis(grid[0], log)

    marks = grid[-1]
    if changes is not None:
        _ticks(marks, changes["item"], 0, INK, log, 10)
    for lane, signals in enumerate(raised, start=len(lanes) - len(raised)):
        if changes is None:
            _ticks(marks, signals.item, lane, BLUE, log, 10)
            continue
        verdicts = detection.match(signals.item, signals.filter, changes, horizon).verdicts
        for verdict, (name, colour, lift) in enumerate(VERDICT_LOOKS):
            items = signals.item[verdicts == verdict]
            entries[name] = _ticks(marks, items, lane - lift, colour, log, 4.5)
    if lanes:
        marks.set_yticks(range(len(lanes)), lanes)
        marks.set_ylim(len(lanes) - 0.5, -0.5)
        marks.grid(False, axis="y")
        marks.tick_params(axis="y", length=0)
    marks.set_xlabel("Item")
    legend(figure, entries)
    return figure


def true_selectivities(log: Log, items: Array) -> Array | None:
    """A row for each of `items` and a column for each filter; None if the workload logged none."""
    tables = [t for t in ("truth/selectivity", "truth/transitions") if log.has(t)]
    if not tables:
        return None
    parts = [log.arrays(table, ["item", "filter", "value"]) for table in tables]
    item, about, value = (np.concatenate([p[name] for p in parts]) for name in parts[0])
    order = np.lexsort((item, about))
    item, about, value = item[order], about[order], np.append(value[order], np.nan)
    span = max(item.max(initial=0), items.max(initial=0)) + 1
    filters = np.arange(len(log.filters))
    last = np.searchsorted(about * span + item, filters * span + items[:, None], "right") - 1
    truth: Array = np.where(np.append(about, -1)[last] == filters, value[last], np.nan)
    return truth


@styled
def estimates(log: Log, filters: list[str] | None = None) -> Figure:
    """Estimated selectivities at each window's end, against the truth if it is known and else the
    window's own pass rate. By default for the most observed filters, those that change first."""
    every = slice(None, None, max(1, math.ceil(log.rows("windows") / COST_BINS)))
    windows = log.arrays("windows", ["stop", "selectivity", "observations", "passes"], every)
    items = np.unique(np.linspace(0, max(log.items - 1, 0), BINS).astype(np.int64))
    truth = true_selectivities(log, items)
    if filters is None:
        steady = np.zeros(len(log.filters)) if truth is None else np.ptp(truth, axis=0) == 0
        chosen = np.lexsort((-windows["observations"].sum(axis=0), steady))[:SHOWN_FILTERS].tolist()
    else:
        chosen = [log.filters.index(name) for name in filters]

    figure, grid = panels(len(chosen), 1.35, sharey=True)
    entries: dict[str, Any] = {}
    for panel, index in zip(grid, chosen, strict=False):
        if truth is None:
            seen = windows["observations"][:, index]
            rate = windows["passes"][:, index] / np.where(seen > 0, seen, np.nan)
            (entries["observed in the window"],) = panel.plot(windows["stop"], rate, ".", c=GREY)
        else:
            (entries["truth"],) = panel.step(items, truth[:, index], "--", where="post", color=INK)
        estimate = windows["selectivity"][:, index]
        (entries["estimate"],) = panel.plot(windows["stop"], estimate, "o-", c=BLUE, ms=2.2)
        panel.set(title=plain(log.filters[index], 28), ylim=(-0.04, 1.04))
        panel.set_xlim(0, max(log.items, 1))
        panel.xaxis.set_major_locator(MaxNLocator(3))
    figure.supxlabel("Item")
    figure.supylabel("Selectivity")
    legend(figure, entries)
    return figure


def is_test_table(log: Log, table: str) -> bool:
    return table.endswith("/tests") and {"statistic", "threshold"} <= set(log.describe(table).index)


@styled
def monitor_tests(log: Log, label: str) -> Figure:
    """A monitor's statistic against its threshold. Of the tests within one bin of items, the one
    that came closest to an alarm, or went furthest beyond it. A threshold that varies is
    subtracted."""
    shown = np.full((BINS, 4), np.nan)
    shown[:, 0] = -np.inf
    for tests in log.chunks(f"metrics/{label}/tests", ["item", "statistic", "threshold"]):
        with np.errstate(invalid="ignore"):
            margin = np.nan_to_num(tests["statistic"] - tests["threshold"], nan=-np.finfo("d").max)
        bins = np.clip(tests["item"] * BINS // max(log.items, 1), 0, BINS - 1)
        order = np.lexsort((-margin, bins))
        best = order[np.unique(bins[order], return_index=True)[1]]
        best = best[margin[best] > shown[bins[best], 0]]
        shown[bins[best]] = np.column_stack([margin, *tests.values()])[best]
    margin, item, statistic, threshold = shown[~np.isnan(shown[:, 1])].T

    name = "Statistic"
    if len(np.unique(threshold)) > 1 and np.isfinite(threshold).all():
        name, statistic, threshold = "Statistic less threshold", margin, 0 * threshold
    figure, (panel,) = panels(1, 1.6)
    line, size = ("o-", 3.0) if len(item) < 100 else ("o", 1.5)
    over = margin > 0
    entries = {
        "test": panel.plot(item, statistic, line, c=BLUE, ms=size, lw=0.9)[0],
        "over the threshold": panel.plot(item[over], statistic[over], "o", c=RED, ms=size + 0.8)[0],
        "threshold": panel.plot(item, threshold, "--", c=INK, lw=0.9)[0],
    }
    panel.set(title=plain(label), xlabel="Item", ylabel=name)
    legend(figure, entries | _item_axis(panel, log))
    return figure


def evaluation_order(log: Log, stride: int) -> tuple[Array, Array, Array]:
    """For every `stride`th item: its index among those, a filter that answered it, and that
    filter's place in the order, from 1."""
    items, filters = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for chunk in log.chunks("evaluations", ["item", "filter", "purpose"]):
        wanted = (chunk["purpose"] == 0) & (chunk["item"] % stride == 0)
        items.append(chunk["item"][wanted] // stride)
        filters.append(chunk["filter"][wanted])
    order = np.argsort(np.concatenate(items), kind="stable")
    item, about = np.concatenate(items)[order], np.concatenate(filters)[order]
    return item, about, np.arange(len(item)) - np.searchsorted(item, item) + 1


@styled
def order_map(log: Log) -> Figure:
    """FilAda's figure 3: each filter's place in each item's order, and white where it did not run.
    The rows are the most used filters, with those that ran early in the stream on top."""
    stride = max(1, math.ceil(log.items / BINS))
    columns = max(1, math.ceil(log.items / stride))
    item, about, place = evaluation_order(log, stride)
    uses = np.bincount(about, minlength=len(log.filters))
    used = np.argsort(-uses, kind="stable")[: min(MAP_FILTERS, max(1, int((uses > 0).sum())))]
    early = np.bincount(about, np.exp(-6 * item / columns) / place, len(log.filters))
    used = used[np.argsort(-early[used], kind="stable")]
    row_of = np.full(len(log.filters), -1)
    row_of[used] = np.arange(len(used))
    image = np.full((len(used), columns), np.nan)
    shown = row_of[about] >= 0
    image[row_of[about[shown]], item[shown]] = place[shown]

    figure, (panel,) = panels(1, min(3.4, 0.8 + 0.15 * len(used)))
    last = max(2, math.ceil(np.quantile(place, 0.99))) if len(place) else 2
    drawn = panel.imshow(
        image,
        cmap="viridis",
        vmin=1,
        vmax=last,
        aspect="auto",
        interpolation="nearest",
        extent=(0, columns * stride, len(used) - 0.5, -0.5),
    )
    figure.colorbar(
        drawn,
        label="Place in the order",
        ticks=MaxNLocator(6, integer=True),
        extend="max" if place.max(initial=0) > last else "neither",
        aspect=30,
        pad=0.02,
    )
    if len(used) <= 30:
        panel.set_yticks(range(len(used)), [plain(log.filters[index], 24) for index in used])
    else:
        panel.set(yticks=[], ylabel=f"{len(used)} of {len(log.filters):,} filters")
    if detection.has_truth(log):
        changes = detection.true_changes(log)
        rows = row_of[changes["filter"]]
        if 0 < np.count_nonzero(rows >= 0) <= BINS:
            (marks,) = panel.plot(
                changes["item"][rows >= 0], rows[rows >= 0], ">", c=RED, mec="white", mew=0.4, ms=5
            )
            legend(figure, {"true change": marks})
    panel.set(xlabel="Item", xlim=(0, max(log.items, 1)))
    panel.grid(False)
    return figure


def metric_columns(log: Log, table: str) -> list[str]:
    """The columns that `metric` can draw."""
    narrow = list(log.describe(table).query("width == 0").index)
    types = log.arrays(table, narrow, slice(0))
    return [name for name in narrow if name != "item" and types[name].dtype.kind in "iuf"]


@styled
def metric(log: Log, table: str) -> Figure:
    """The first METRIC_COLUMNS columns of a plugin's table; of a long one, every nth row."""
    names = metric_columns(log, table)[:METRIC_COLUMNS]
    every = slice(None, None, max(1, math.ceil(log.rows(table) / METRIC_ROWS)))
    rows = log.arrays(table, ["item", *names], every)
    units = log.describe(table)["unit"]
    # Several rows for one item are separate things, such as filters, so no line joins them.
    line = "-" if (np.diff(rows["item"]) > 0).all() else ""
    marker = "." if not line or len(rows["item"]) < 100 else ""
    figure, grid = panels(len(names), 1.4)
    for panel, name in zip(grid, names, strict=False):
        panel.plot(rows["item"], rows[name], marker + line, color=BLUE, lw=0.9, markersize=3)
        panel.set_title(plain(name + (f" ({units[name]})" if units[name] else ""), 30))
        panel.xaxis.set_major_locator(MaxNLocator(3 if len(names) > 1 else 6, integer=True))
        _item_axis(panel, log)
    figure.supxlabel("Item")
    return figure

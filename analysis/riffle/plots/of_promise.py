"""Figures of runs under [promise], from the tables of riffle.promise."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from riffle import stats
from riffle.plots._facets import BARS, by_setting
from riffle.plots.style import COLOURS, INK, legend, looks, panels, plain, styled

MOST_PANELS = 6
MOST_QUERIES = 30


@styled
def cost_against_recall(summary: pd.DataFrame, by: Sequence[str] = ()) -> Figure:
    """With 95% intervals over seeds. The cost is a share of exact answers', if all know theirs."""
    relative = summary["saving"].notna().all()
    table = summary.assign(cost=1 - summary["saving"]) if relative else summary
    parts = by_setting(table, by)[:MOST_PANELS]
    figure, grid = panels(len(parts), 1.9, 2 if len(parts) == 4 else 3, sharey=bool(relative))
    look, entries = looks(table["strategy"]), {}
    for panel, (title, part) in zip(grid, parts, strict=True):
        panel.set_title(title)
        for name, own in part.groupby("strategy", sort=False):
            found = stats.intervals(own, "cost", ["promised"]).sort_values("promised")
            margin, style = found["high"] - found["mean"], BARS | look[name]
            entries[plain(name)] = panel.errorbar(found["promised"], found["mean"], margin, **style)
    for panel in grid:
        panel.set_ylim(bottom=0)
    figure.supxlabel("Recall promised")
    figure.supylabel("Cost over exact answers" if relative else "Cost per item")
    legend(figure, entries)
    return figure


@styled
def recall_by_query(recall: pd.DataFrame, promised: float) -> Figure:
    """The queries whose intervals reach lowest."""
    shown = recall.iloc[:-1].nsmallest(MOST_QUERIES, "low")[::-1]
    figure, (panel,) = panels(1, 0.3 + 0.14 * len(shown))
    places = range(len(shown))
    panel.hlines(places, shown["low"], shown["high"], color=COLOURS[0], linewidth=0.8)
    entries = {"estimate": panel.plot(shown["estimate"], places, "o", color=COLOURS[0])[0]}
    if shown["true_recall"].notna().any():
        entries["true"] = panel.plot(shown["true_recall"], places, "x", color=COLOURS[1])[0]
    entries["promised"] = panel.axvline(promised, color=INK, linewidth=0.8, linestyle="--")
    panel.set_yticks(places, [plain(name, 32) for name in shown["query"]])
    panel.set_xlabel("Recall")
    legend(figure, entries)
    return figure

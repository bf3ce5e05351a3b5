"""Each seed by itself, since a mean can hide that one seed made it."""

from collections.abc import Iterator

import pandas as pd

from riffle import plots, stats
from riffle.export import MISSING
from riffle.report import cells
from riffle.report.blocks import Block, Options, Plot, Table
from riffle.run_set import RunSet

TITLE = "Each seed"
ORDER = 12
ALL_RUNS = True
MOST_SEEDS = 20


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    summary = runs.summary()
    seeds = sorted(summary["seed"].unique())
    if len(seeds) < 2:
        return
    baseline = cells.baseline_of(runs, options.baseline)
    keys = [*runs.setting_axes, "strategy"]
    pairs = stats.pair(summary, baseline, "cost", runs.setting_axes)
    each = pairs.groupby([*keys, "seed"], sort=False)
    data = each.agg(cost=("cost", "mean"), baseline=("baseline", "mean"), flag=("flag", "max"))
    data = cells.by_setting(data.reset_index(), runs)

    texts = pd.Series(cells.rounded(data["cost"])).mask(data["flag"] != "", "flagged")
    row = data.groupby(keys, sort=False).ngroup()
    shown = cells.labels(data[~row.duplicated()].reset_index(drop=True), runs, runs.setting_axes)
    paired = (data["cost"] - data["baseline"]).where(data["strategy"] != baseline).groupby(row)
    if paired.count().any():
        shown[f"Below {baseline}"] = [
            f"{(gaps < 0).sum()} of {gaps.count()}" if gaps.count() else MISSING
            for _, gaps in paired
        ]
    for seed in seeds[:MOST_SEEDS]:
        own = data["seed"] == seed
        shown[f"Seed {seed}"] = texts[own].set_axis(row[own]).reindex(shown.index).fillna(MISSING)
    caption = "Cost for an item with each seed."
    caption += cells.first_of(MOST_SEEDS, len(seeds), "seeds")
    yield Table("seeds", shown, caption, data)
    if paired.count().any():
        caption = f"Each seed's difference in cost from {baseline} (dots), and their mean (bar)."
        yield Plot("seeds", plots.by_seed(runs, baseline), caption)

"""What was run, and anything that limits what the figures mean."""

import json
from collections.abc import Iterator

import pandas as pd

from riffle import axes
from riffle.log import Log
from riffle.report import cells
from riffle.report.blocks import Block, Caution, Listing, Options, Table, Text
from riffle.run_set import RunSet

TITLE = "Overview"
ORDER = 0
ALL_RUNS = True
MOST_VALUES = 24
ORACLE = "An oracle sees what it did not pay for, so it is a yardstick and not a competitor"


def _listed(values: pd.Series) -> str:
    distinct = sorted(set(values), key=axes.natural_order)
    shown = ", ".join(axes.show(value) for value in distinct[:MOST_VALUES])
    return shown + (f", and {len(distinct) - MOST_VALUES} more" * (len(distinct) > MOST_VALUES))


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    if runs.problems:
        total = len(runs) + len(runs.problems)
        yield Caution(
            f"Not complete: {len(runs.problems):,} of {cells.counted(total, 'run')}. These count "
            "in no comparison, and are listed under Failed and unfinished runs."
        )
    if not runs.logs:
        return
    yield from map(Caution, runs.cautions())
    table = runs.summary()
    settings = len(table[runs.setting_axes].drop_duplicates()) if runs.setting_axes else 1
    seeds = table["seed"].nunique()
    spread = f"{cells.PLUS_MINUS} gives a 95% interval over seeds (Student's t)."
    if table["same_stream"].all():
        spread = "With one stream there are no intervals and no tests."
    yield Text(
        f"{cells.counted(len(runs), 'complete run')}: "
        f"{cells.counted(len(runs.strategies), 'strategy', 'strategies')}, "
        f"{cells.counted(settings, 'setting')} and {cells.counted(seeds, 'seed')}. "
        "Costs are means for one item. "
        + (spread if seeds > 1 else "With one seed there are no intervals and no tests.")
    )
    if oracles := list(table["strategy"][table["oracle"]].unique()):
        yield Text(f"{ORACLE}: {', '.join(oracles)}.")
    if repeats := int(table.duplicated(["strategy", *runs.setting_axes, "seed"]).sum()):
        yield Caution(
            f"Runs that repeat another's strategy, setting and seed: {repeats:,}. "
            "Each is averaged with its twin, and adds no evidence."
        )
    if len({log.cost_unit for log in runs}) > 1:
        yield Caution(
            "Some runs have costs in seconds and others stated ones; they do not compare."
        )
    if any("overload" in log.config for log in runs):
        yield Caution("Under [overload] a run saves cost by shedding items, so less is not better.")
    columns = {"strategy": "family", **{axis: axis for axis in runs.axes}, "seed": "seed"}
    values = {"Axis": list(columns), "Values": [_listed(table[c]) for c in columns.values()]}
    yield Table("axes", pd.DataFrame(values), "What differs between the runs.")


def of_run(log: Log, options: Options) -> Iterator[Block]:
    if not log.complete:
        state = "still running, or was killed" if log.status == "running" else log.status
        yield Caution(
            f"This run is not complete ({state}). Everything below covers only its first "
            f"{cells.counted(log.items, 'item')}. {log.error}"
        )
    if log.oracle:
        yield Caution(f"This run has an oracle. {ORACLE}.")
    yield Text(
        f"{log.path.name}: {cells.counted(log.items, 'item')}, "
        f"{cells.counted(log.rows('filters'), 'filter')} and "
        f"{cells.counted(log.rows('queries'), 'query', 'queries')}."
    )
    plugins = [(p.role + " (shadow)" * p.shadow, p.label, p.name, p.hash[:12]) for p in log.plugins]
    shown = pd.DataFrame(plugins, columns=["Role", "Label", "Plugin", "Hash"])
    yield Table("plugins", shown, "The plugins that ran.")
    if log.has("terms"):
        asked = log.table("queries", ["name", "formula"]).itertuples(index=False)
        yield Listing("The formulas", "\n".join(f"{name} = {formula}" for name, formula in asked))
    yield Listing("The experiment, with every default", log.config_text)
    yield Listing("Provenance", json.dumps(log.provenance, indent=2, ensure_ascii=False))

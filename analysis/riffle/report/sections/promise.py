"""What a promise of recall saved, and what was given up for it."""

import math
from collections.abc import Iterator

import pandas as pd

from riffle import flags, promise
from riffle.export import MISSING
from riffle.log import Log
from riffle.plots import of_promise
from riffle.report import cells
from riffle.report.blocks import Block, Caution, Options, Plot, Table, Text
from riffle.report.refusals import with_refusals
from riffle.run_set import RunSet

TITLE = "Recall under the promise"
ORDER = 6
ALL_RUNS = True  # the exact runs are found by their own seeds
COLUMNS = {
    "saving": "Saving",
    "skipped": "Answers unknown",
    "guaranteed": "Guaranteed recall",
    "estimate": "Estimated recall",
    "true_recall": "True recall",
}
STARVED = 'A pooled promise holds for all matches together; scope = "each" protects every query.'


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    if not any(log.promised_recall for log in runs):
        return
    table, refusals = with_refusals(lambda: promise.summary(runs, options.truth))
    yield from refusals
    if (table := table[table["flag"] == ""]).empty:
        return
    if starved := int((table["starved"] > 0).sum()):
        yield Caution(f"A query may be starved in {cells.counted(starved, 'run')}. {STARVED}")
    if rare := int((table["too_rare"] > 0).sum()):
        yield Text(f"A query was too rare to be skipped in {cells.counted(rare, 'run')}.")
    if broken := int((table["least_true_recall"] < table["promised"]).sum()):
        yield Caution(
            f"True recall ended below the promise in {broken:,} of {len(table):,} runs. The "
            "confidence allows that now and then, for each query that has its own promise."
        )
    data = cells.means(
        cells.by_setting(table, runs), list(COLUMNS), [*runs.setting_axes, "strategy"]
    )
    shown = {
        heading: cells.with_interval(data[name], data[f"{name}_high"], percent=True)
        for name, heading in COLUMNS.items()
        if data[name].notna().any()
    }
    caption = (
        'Means over seeds. Under "each" the guarantee is the worst query\'s; the other recalls are '
        "of all matches together. The saving and the true recall need an exact run of the same "
        "setting and seed, such as one with promise.recall = 1; a trace also gives the latter."
    )
    labels = cells.labels(data, runs, runs.setting_axes)
    yield Table("promise", labels.assign(**shown), caption, data)
    if table["promised"].nunique() > 1:
        facets = [axis for axis in runs.setting_axes if axis != "promise.recall"]
        caption = "Cost against the recall promised."
        caption += cells.first_settings(of_promise.MOST_PANELS, table, facets)
        yield Plot("cost-by-recall", of_promise.cost_against_recall(table, facets), caption)


def _rounded_down(recalls: pd.Series) -> list[str]:
    return [
        MISSING if math.isnan(own) else f"{math.floor(1000 * own + 1e-9) / 1000:.3f}"
        for own in recalls
    ]


def of_run(log: Log, options: Options) -> Iterator[Block]:
    if log.promised_recall is None:
        return
    terms = log.config["promise"]
    whom = "all matches together" if terms["scope"] == "pooled" else "each query"
    yield Caution(
        f"This run leaves some answers unknown. It promised a recall of {terms['recall']:g} for "
        f"{whom}, with confidence {terms['confidence']:g}."
    )
    if not promise.has_recall(log):
        yield Text("Its recall is worked out as a run ends, which this one has not done by itself.")
        return
    table, refusals = with_refusals(lambda: promise.recall(log, options.truth))
    yield from refusals
    if not math.isnan(saving := promise.saving_by_first_items(log)):
        yield Text(
            f"It saved about {saving:.0%}, if exact answers cost what they did before its first "
            "skip."
        )
    queries = table.iloc[:-1]
    if starved := list(queries["query"][queries["starved"]]):
        yield Caution(f"May be starved: {flags.quoted(starved, 10)}. {STARVED}")
    if rare := list(queries["query"][queries["too_rare"]]):
        yield Caution(f"Too rare to be skipped, so answered exactly: {flags.quoted(rare, 10)}.")
    data = pd.concat([table.iloc[-1:], queries.sort_values("low", kind="stable")])
    ends = zip(_rounded_down(data["low"]), cells.rounded(data["high"], 3), strict=True)
    shown = {
        "Query": data["query"],
        "Matches": data["matches"],
        "Unknown": data["skips"],
        "Guaranteed recall": _rounded_down(data["guaranteed"]),
        "Estimated recall": cells.rounded(data["estimate"], 3),
        "95% interval": [low if low == MISSING else f"{low} to {high}" for low, high in ends],
    }
    caption = "Each query's recall, from the matches that were found under a chance below 1."
    if table["true_recall"].notna().all():
        shown["True recall"] = cells.rounded(data["true_recall"], 3)
    else:
        caption += " For the true recall, give a trace with --truth."
    yield Table("recall", pd.DataFrame(shown), caption, data)
    if queries["skips"].any():
        caption = "Estimated recall, with 95% intervals, from the lowest."
        caption += cells.first_of(of_promise.MOST_QUERIES, len(queries), "queries")
        yield Plot("recall", of_promise.recall_by_query(table, log.promised_recall), caption)

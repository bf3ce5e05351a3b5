"""The ranking in words. A strategy's values are judged on seeds that did not choose them."""

import math
from collections.abc import Iterator

import pandas as pd

from riffle import stats, tuning
from riffle.errors import InputError
from riffle.export import number
from riffle.report import cells, leaders
from riffle.report.blocks import Block, Caution, Table, Text
from riffle.run_set import RunSet


def _sentence(lead: stats.Lead, used: pd.DataFrame) -> str:
    if lead.difference == 0:
        return f"{lead.first} and {lead.second} tie for the least cost."
    text = f"{lead.first} costs least: {number(lead.mean)} an item"
    if lead.relative < 0:
        text += f", {-lead.relative:.1%} less than {lead.second}"
    if math.isnan(lead.p):
        repeated = used["same_stream"].any()
        return (
            f"{text}, {'untested, as the seeds repeat one stream' if repeated else 'on one seed'}."
        )
    strength = "is significant" if lead.significant else "could be chance"
    p = "< 0.001" if lead.p < 0.001 else f"= {number(lead.p, 2)}"
    return f"{text}. That lead {strength} (paired t-test, p {p} after correcting for all pairs)."


def _seeds(seeds: list[int]) -> str:
    if len(seeds) > 2 and seeds[-1] - seeds[0] == len(seeds) - 1:
        return f"seeds {seeds[0]} to {seeds[-1]}"
    return f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"


def _tuned_table(tuned: tuning.Tuned, runs: RunSet) -> Table:
    data = tuned.table
    shown = cells.labels(data, runs).assign(
        **{"Values tried": data["values"]}, Cost=cells.with_interval(data["mean"], data["high"])
    )
    shown.insert(0, "Rank", data["rank"])
    caption = f"Mean cost for an item on {_seeds(tuned.judged_on)}, with the values chosen."
    return Table("tuned", shown, caption, data)


def blocks(runs: RunSet, ranking: pd.DataFrame, used: pd.DataFrame) -> Iterator[Block]:
    """Of stats.ranking over all the seeds, which decides unless there are values to choose."""
    among = "Among the runs without a flag, " if runs.summary()["flag"].any() else ""
    lead = stats.lead(ranking, used, "cost", runs.setting_axes)
    if (given := leaders.swept(runs)).empty:
        yield from [Text(among + _sentence(lead, used))] if lead else []
        return
    tried = "; ".join(f"{family} was given {count:,} values" for family, count in given.items())
    try:
        tuned = runs.tuned()
    except InputError as error:
        # A lead over the luckiest of a rival's values is no less of a lead.
        summary = runs.summary()
        if lead and lead.first not in set(summary["strategy"][summary["family"].isin(given.index)]):
            yield Text(among + _sentence(lead, used))
        else:
            yield Caution(f"No winner is named: {tried}, and the least may be luck, but {error}.")
        return
    yield Text(
        f"{tried}. The least of several means owes something to luck, so the values are chosen on "
        f"{_seeds(tuned.chosen_on)} and judged on {_seeds(tuned.judged_on)}."
    )
    if tuned.lead:
        yield Text(among + _sentence(tuned.lead, tuned.runs))
    yield _tuned_table(tuned, runs)

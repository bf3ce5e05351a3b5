"""The report's comparison of monitors at equal rates of false alarms, or why there is none."""

from collections.abc import Iterator

import pandas as pd

from riffle import axes, chance, plots, stats
from riffle.export import MISSING
from riffle.plots._facets import MOST_PANELS
from riffle.report import cells, monitor_cautions
from riffle.report.blocks import Block, Caution, Plot, Table, Text
from riffle.run_set import RunSet
from riffle.tradeoff import CURVE, NO_QUIET_RUNS

# A rate that rests on fewer false alarms than this is uncertain by a third or more.
FEW_FALSE_ALARMS = 10
SOURCES = {
    "separate seeds": "runs without a change, on separate seeds",
    "same seeds": "runs without a change, on the same seeds",
    NO_QUIET_RUNS: "the runs with changes themselves",
}


def _names(table: pd.DataFrame, runs: RunSet) -> list[str]:
    several = runs.keys()["family"].nunique() > 1
    return [
        plugin + f" in {family}" * several + " (suspicions)" * (signal == "suspicion")
        for family, plugin, signal in table[CURVE].itertuples(index=False)
    ]


def _settings(table: pd.DataFrame, runs: RunSet) -> pd.DataFrame:
    names = axes.short_names(runs.setting_axes)
    columns = {names[axis]: table[axis].map(axes.show) for axis in runs.setting_axes}
    return pd.DataFrame(columns, table.index)


def _what_to_add(curves: pd.DataFrame, runs: RunSet) -> Caution:
    lacking = curves[curves["false_alarms_from"] == NO_QUIET_RUNS]
    opening = "No monitor is ranked: there are no runs without a change"
    if len(lacking) < len(curves):
        first = lacking.iloc[0]
        where = axes.describe({axis: first[axis] for axis in runs.setting_axes})
        opening = (
            f"{len(lacking):,} of {len(curves):,} thresholds are not ranked, such as "
            f"{first['monitor']} of {first['strategy']}{f' at {where}' * bool(where)}: they have "
            "no runs without a change that are otherwise alike"
        )
    return Caution(
        f"{opening}, in which to count false alarms. Add such runs, best on seeds of their own "
        '(for synthetic, add 0 to the matrix axis "workload.changed"; for redraw, leave out '
        "drift), and give each monitor several thresholds, as a matrix axis or as shadows."
    )


def _verdict(contest: pd.DataFrame, runs: RunSet) -> str:
    """Of one setting and rate, with at least two monitors. A lead counts if every test says so."""
    names, best = _names(contest, runs), contest.iloc[0]
    rivals = contest.iloc[1:]
    beaten = (rivals["p_holm"] < 1 - stats.CONFIDENCE) & (rivals["behind"] > 0)
    text = f"At {best['rate']:.3g} false alarms in 1,000 items, "
    if best["restricted_delay"] >= best["clock_delay"]:
        return text + "no monitor is quicker than a blind clock."
    if beaten.all():
        text += f"{names[0]} is the quickest."
    else:
        close = ", ".join(_names(rivals[~beaten], runs))
        text += f"{names[0]} leads, but these seeds do not set it apart from {close}."
    specific = _names(contest[contest["scope"] == "one filter"], runs)
    if specific and best["scope"] != "one filter":
        text += f" Of the monitors that say which filter changed, {specific[0]} leads."
    return text


def _ranking(ranked: pd.DataFrame, runs: RunSet) -> Iterator[Block]:
    groups = ranked.groupby([*runs.setting_axes, "signal", "rate"], sort=False)
    contests = [contest for _, contest in groups]
    if len(_settings(ranked, runs).drop_duplicates()) == 1 or not runs.setting_axes:
        yield Text(" ".join(_verdict(contest, runs) for contest in contests))
    parts = []
    for contest in contests:
        clock = contest[:1][[*runs.setting_axes, *CURVE, "rate", "clock_delay", "miss_delay"]]
        clock = clock.assign(
            name="blind clock",
            scope="all filters",
            restricted_delay=clock["clock_delay"],
            skill=0.0,
            miss_rate=chance.clock_miss_rate(clock["rate"], clock["miss_delay"]),
        )
        both = pd.concat([contest.assign(name=_names(contest, runs)), clock])
        parts.append(both.sort_values("restricted_delay", kind="stable"))
    rows = pd.concat(parts, ignore_index=True)
    shown = _settings(rows, runs)
    shown["False alarms"] = [f"{rate:.3g}" for rate in rows["rate"]]
    shown["Rank"], shown["Monitor"] = rows["rank"], rows["name"]
    shown["Alarms about"] = rows["scope"].replace("", MISSING)
    for heading, measure, decimals in (
        ("Restricted delay", "restricted_delay", 1),
        ("Skill", "skill", 2),
        ("Changes missed", "miss_rate", 1),
    ):
        shown[heading] = cells.with_interval(
            rows[measure],
            rows[f"{measure}_high"],
            percent=measure == "miss_rate",
            decimals=decimals,
        )
    shown["p against the first"] = cells.p_values(rows["p_holm"])
    caption = (
        "The monitors at equal false alarms in 1,000 items, each interpolated between its two "
        "nearest thresholds. The blind clock looks at nothing, and signals all-changed at that "
        "rate. Intervals and paired tests (Holm-corrected) take the rates as exact."
    )
    yield Table("monitor-ranking", shown, caption, ranked)
    fewest = ranked.loc[(ranked["rate"] * ranked["counted_items"]).idxmin()]
    if (count := fewest["rate"] * fewest["counted_items"] / 1000) < FEW_FALSE_ALARMS:
        yield Caution(
            f"The rate of {fewest['rate']:.3g} rests on about {count:.2g} false alarms in "
            f"{fewest['counted_items']:,.0f} items, so the true rates may be far from equal. Add "
            "seeds or items to the runs without a change."
        )


def _unranked(curves: pd.DataFrame, ranked: pd.DataFrame, runs: RunSet) -> Iterator[Block]:
    """The thresholds of the curves that meet no other, each beside the clock at its own rate."""
    keys = [*runs.setting_axes, *CURVE]
    placed = set(ranked[keys].itertuples(index=False, name=None))
    rows = curves[[key not in placed for key in curves[keys].itertuples(index=False, name=None)]]
    if rows.empty:
        return
    rows = rows.assign(clock_delay=chance.clock_delay(rows["false_alarm_rate"], rows["miss_delay"]))
    yield Caution(
        f"Not ranked: {', '.join(dict.fromkeys(_names(rows, runs)))}. No other monitor in the "
        "same setting was measured at the same rate of false alarms, or on both sides of it, and "
        "nothing is extrapolated. Add thresholds until the monitors' rates overlap."
    )
    shown = cells.labels(rows, runs, runs.setting_axes)
    shown["Monitor"] = rows["monitor"] + rows["signal"].map(
        {"alarm": "", "suspicion": " (suspicions)"}
    )
    shown["Alarms about"] = rows["scope"].replace("", MISSING)
    for heading, measure, decimals in (
        ("False alarms", "false_alarm_rate", 2),
        ("Restricted delay", "restricted_delay", 1),
    ):
        high = rows[f"{measure}_high"]
        shown[heading] = cells.with_interval(rows[measure], high, decimals=decimals)
    shown["Blind clock's"] = cells.rounded(rows["clock_delay"], 1)
    caption = "Each at its own false alarms in 1,000 items, beside a blind clock at that rate."
    yield Table("monitors-unranked", shown, caption, rows)


def _figure(curves: pd.DataFrame, runs: RunSet) -> Plot:
    used = " or ".join(SOURCES[source] for source in curves["false_alarms_from"].unique())
    caption = (
        "Restricted delay and misses against false alarms, as each monitor's parameters vary; "
        "lower and further left is better. A monitor above the dashed line does worse than a blind "
        f"clock. Hollow marks signal all-changed. False alarms are counted in {used}."
    )
    if (
        count := len(_settings(curves, runs).drop_duplicates())
    ) > MOST_PANELS and runs.setting_axes:
        caption += f" These are the first {MOST_PANELS} of {count} settings."
    return Plot("tradeoff", plots.tradeoff(curves, runs.setting_axes), caption)


def _reversal(curves: pd.DataFrame, ranked: pd.DataFrame, runs: RunSet) -> Iterator[Block]:
    """Sets each curve's least mean delay against its restricted delay, at equal rates if any."""
    keys = [*runs.setting_axes, *CURVE]
    quickest = curves.sort_values("delay", kind="stable").drop_duplicates(keys)
    if len(ranked):
        fair = ranked[[*keys, "rate", "restricted_delay"]]
        quickest = quickest.drop(columns="restricted_delay").merge(fair, on=keys)
    named = quickest.assign(name=_names(quickest, runs))
    yield from monitor_cautions.reversal(named, runs.setting_axes)


def _comparison(curves: pd.DataFrame, runs: RunSet, horizon: int) -> Iterator[Block]:
    known = curves[curves["false_alarms_from"] != NO_QUIET_RUNS]
    ranked = known[:0]
    if len(known) < len(curves):
        yield _what_to_add(curves, runs)
    if len(known):
        found = runs.delays_at(None, horizon).dropna(subset="rank")
        rivals = found.groupby([*runs.setting_axes, "signal", "rate"], sort=False)["rank"]
        ranked = found[rivals.transform("size") > 1]
        if len(ranked):
            yield from _ranking(ranked, runs)
        yield from _unranked(known, ranked, runs)
    yield from _reversal(curves, ranked, runs)


def blocks(runs: RunSet, horizon: int) -> Iterator[Block]:
    curves = runs.tradeoff(horizon)
    yield from _comparison(curves.dropna(subset="restricted_delay"), runs, horizon)
    swept = len(curves) and curves.duplicated([*runs.setting_axes, *CURVE]).any()
    if swept or (curves["false_alarms_from"] != NO_QUIET_RUNS).any():
        yield _figure(curves, runs)

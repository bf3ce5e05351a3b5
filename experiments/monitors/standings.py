"""One stream's table of monitors, at equal rates of false alarms."""

import pandas as pd
from riffle import equal_rates, stats, tradeoff

from experiments.monitors.cells import number, with_margin
from experiments.monitors.streams import SETTINGS

RATES: list[float] = SETTINGS["rates"]
CLOCK = "a blind clock"


def within_rate(scores: pd.DataFrame, rate: float) -> pd.DataFrame:
    """Each monitor's threshold with the most false alarms up to the rate, chosen without delays."""
    return tradeoff.at_false_alarm_rate(tradeoff.tradeoff(scores, []), rate, []).set_index("plugin")


def at_rate(scores: pd.DataFrame, rate: float) -> pd.DataFrame:
    """A row for each monitor. One that never raises so many false alarms has its loosest."""
    found = equal_rates.delays_at(scores, [], rate).set_index("plugin")
    short = found.index[found["status"] == equal_rates.TOO_FEW]
    found.update(within_rate(scores, rate).loc[short].filter(regex="^restricted_delay|^skill"))
    return found


def delay_cell(row: pd.Series) -> str:
    """In bold if it is the least among alarms, or a paired test cannot tell it from that."""
    text = with_margin(row["restricted_delay"], row["restricted_delay_high"])
    if row["status"] == equal_rates.TOO_FEW:
        return f"{text} \N{DAGGER}"
    if row["status"] != equal_rates.REACHED or row["signal"] != "alarm":
        return text
    return f"**{text}**" if row["rank"] == 1 or row["p_holm"] > 1 - stats.CONFIDENCE else text


def standings(scores: pd.DataFrame) -> pd.DataFrame:
    """Best first, by the delay at the highest rate."""
    each = {rate: at_rate(scores, rate) for rate in RATES}
    highest = each[max(RATES)]
    table, clock = pd.DataFrame({"about": highest["scope"]}), ["all filters"]
    for rate, found in each.items():
        table[f"delay at {rate:g}"] = found.apply(delay_cell, axis=1)
        table[f"skill at {rate:g}"] = found["skill"].map(lambda skill: number(skill, 2))
        clock += [number(found["clock_delay"].iloc[0]), number(0, 2)]
    table.loc[CLOCK] = clock
    delays = highest["restricted_delay"].copy()
    delays[CLOCK] = highest["clock_delay"].iloc[0]
    names = {
        plugin: f"`{plugin}`" + (", suspicions" if signal == "suspicion" else "")
        for plugin, signal in highest["signal"].items()
    }
    table = table.loc[delays.sort_values(kind="stable").index]
    return table.rename(index=names).rename_axis("monitor")


def changes(scores: pd.DataFrame) -> pd.DataFrame:
    """What there was to find, in the mean for a run. Every monitor saw the same."""
    runs = scores[scores["changes"] > 0].drop_duplicates("seed")
    scored = (runs["changes"] - runs["censored"]).sum()
    row = {
        "changes in a run": number(scored / len(runs)),
        "on filters hardly observed": f"{runs['hardly_observed'].sum() / scored:.0%}",
    }
    return pd.DataFrame([row])

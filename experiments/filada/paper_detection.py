"""The paper's claims about detection, judged by the fair scores of docs/detection.md.

The paper's own counts cannot judge them. Its false alarms include those that follow a real change,
and a monitor that alarms all the time has no false dismissals.
"""

from collections.abc import Iterator
from math import inf

import pandas as pd
import paper_measures as measures
import riffle
from matplotlib.figure import Figure
from paper_claims import LESS, MORE, Claim, judge, only, together
from paper_measures import CHANGED, PCA160, PCA200, RANGE, RV160, TIMING, Batches, Samples
from paper_tables import column, layout
from riffle import Runs, equal_rates, plots

EXPERIMENTS = ["detectors", "table3-quiet", "clock"]
PLUGINS = {"pca": "PCA", "rv": "RV", "cost-burst": "Cost burst", "wilson": "Wilson"}
PUBLISHED = {"pca-0_3": "PCA", "rv-0_3": "RV", "wilson-1_96": "Wilson"}
FEW, MANY, HIGH = 0.1, 0.5, "[0.7, 1]"
CASE = [TIMING, RANGE, CHANGED]
NO_SKILL, SOME_SKILL = (-inf, 0.1), (0.1, inf)


def by_monitor(table: pd.DataFrame, cases: list[str], monitor: str, measure: str) -> pd.DataFrame:
    """A column for each monitor, and a row for each case and seed."""
    groups = table.set_index([*cases, "seed"]).groupby(monitor, sort=False)
    return pd.DataFrame({name: own[measure] for name, own in groups})


def at_each_threshold(runs: Runs, measure: str) -> pd.DataFrame:
    return by_monitor(runs.detection().query("changes > 0"), CASE, "monitor", measure)


def at_equal_rates(runs: Runs) -> pd.DataFrame:
    """Restricted delays. A case that a monitor lacked would drop out of a verdict unseen."""
    for row in runs.delays_at().to_dict("records"):
        if row["status"] != equal_rates.REACHED:
            raise riffle.RunError(
                f"detectors: {row['plugin']} has {row['status']} than {row['rate']} at "
                f"{row[RANGE]}; add a threshold"
            )
    seeds = equal_rates.by_seed(runs.detection(), runs.setting_axes)
    return by_monitor(seeds, [*CASE, "rate"], "plugin", "restricted_delay")


def quiet_rates(runs: Runs) -> pd.DataFrame:
    return measures.by_strategy(runs, runs.detection(), "false_alarm_rate")


def claims(batches: Batches) -> Iterator[Claim]:
    false, rate = quiet_rates(batches["table3-quiet"]), "{:+z.2f} alarms"
    text = "PCA has more false alarms at a window of 160 than of 200"
    yield Claim("Table 3", text, false[PCA160] - false[PCA200], MORE, rate)
    text = "RV has no false alarms (under 0.2)"
    yield Claim("Table 3", text, false[RV160], (-inf, 0.2), "{:.2f} alarms")
    text = "PCA has more false alarms than RV"
    yield Claim("Table 3", text, false[PCA160] - false[RV160], MORE, rate)

    skill, form = at_each_threshold(batches["detectors"], "skill"), "skill {:z.2f}"
    few = only(skill, CHANGED, FEW)
    text = "RV dismisses a change of few filters (skill under 0.1)"
    yield Claim("Table 3", text, few["rv-0_3"], NO_SKILL, form)
    text = "So does PCA, at high selectivities"
    yield Claim("Table 3", text, only(few["pca-0_3"], RANGE, HIGH), NO_SKILL, form)
    text = "PCA finds it at low selectivities (skill over 0.1)"
    low = few["pca-0_3"].drop(HIGH, level=RANGE)
    yield Claim("Table 3", text, low, SOME_SKILL, form)
    collective = only(only(skill, CHANGED, MANY), TIMING, "synchronous")
    text = "RV finds a collective change (skill over 0.1)"
    yield Claim("Table 3", text, collective["rv-0_3"], SOME_SKILL, form)
    text = "PCA detects a collective change precisely (skill over 0.5)"
    yield Claim("Fig. 6", text, collective["pca-0_3"], (0.5, inf), form)

    delay, items = at_equal_rates(batches["detectors"]), "{:+z.0f} items"
    text = "PCA is more sensitive than RV (quicker, at equal false alarms)"
    yield Claim("Table 3", text, delay["pca"] - delay["rv"], LESS, items)
    text = "The order vector (PCA, RV) shows a change better than the cost"
    both = together(*(delay[name] - delay["cost-burst"] for name in ("pca", "rv")))
    yield Claim("Sec. 4.1", text, both, LESS, items)
    text = "A-FilAda's test finds asynchronous changes sooner than PCA"
    spread = only(delay, TIMING, "asynchronous")
    yield Claim("Fig. 6", text, spread["wilson"] - spread["pca"], LESS, items)


def delays(runs: Runs) -> pd.DataFrame:
    table = at_equal_rates(runs).sort_index(level="rate", sort_remaining=False)
    columns = {name: column(table[plugin], decimals=0) for plugin, name in PLUGINS.items()}
    found = layout(table, columns)
    clock = runs.delays_at().groupby("rate")["clock_delay"].mean()
    found["Blind clock"] = [f"{clock[float(rate)]:.0f}" for rate in found["rate"]]
    return found


def skills(runs: Runs) -> pd.DataFrame:
    skill, unseen = (at_each_threshold(runs, name) for name in ("skill", "hardly_observed"))
    columns = {name: column(skill[label], decimals=2) for label, name in PUBLISHED.items()}
    shares = (unseen / at_each_threshold(runs, "changes")).iloc[:, 0]
    return layout(skill, columns | {"Hardly observed": column(shares, percent=True, decimals=0)})


def false_alarms(runs: Runs) -> pd.DataFrame:
    false = quiet_rates(runs)
    names = {"PCA200": PCA200, "PCA160": PCA160, "RV160": RV160}
    return layout(false, {name: column(false[key], decimals=2) for name, key in names.items()})


def clock(runs: Runs) -> pd.DataFrame:
    skill: Samples = by_monitor(runs.detection(), runs.setting_axes, "monitor", "skill")
    columns = {label.replace("-", " "): column(skill[label], decimals=2) for label in skill}
    return layout(skill, columns)


def tables(batches: Batches) -> dict[str, pd.DataFrame]:
    return {
        "claims-detection": pd.DataFrame(map(judge, claims(batches))),
        "false-alarms": false_alarms(batches["table3-quiet"]),
        "skills": skills(batches["detectors"]),
        "detectors": delays(batches["detectors"]),
        "clock": clock(batches["clock"]),
    }


def figures(batches: Batches) -> Iterator[tuple[str, Figure]]:
    for timing, curves in batches["detectors"].tradeoff().groupby(TIMING):
        yield f"detectors-{timing}", plots.tradeoff(curves)

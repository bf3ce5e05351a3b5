"""Our figures, in the layout of the paper's tables and beside its values."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import paper_measures as measures
from matplotlib.figure import Figure
from paper_measures import PCA160, PCA200, RV160, TIMING, Batches, Samples, cost, excess
from riffle import Runs, axes, plots
from riffle.report import cells

NAMES = {"gt": "GT", "na": "NA", "periodic": "Periodic", "filada": "FilAda", "a-filada": "A-FilAda"}
# Figure 10's changes go on to the end of the stream, so it has no stable stage.
FIGURES = {f"figure{n}": "balanced" for n in range(6, 10)} | {"figure10": "cost"}

# From the paper, by rising selectivity and then by rising share of changed filters.
FALSE_ALARMS = {
    PCA200: [2, 1, 3, 1, 2, 1, 0, 0, 0, 0, 2, 2],
    PCA160: [2, 3, 0, 2, 5, 3, 0, 0, 0, 0, 3, 3],
    RV160: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
}
DISMISSALS = {
    PCA200: [0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0],
    PCA160: [1, 0, 1, 0, 0, 1, 1, 1, 1, 1, 0, 0],
    RV160: [1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0],
}
PAY = {
    "filada": [49.60, 19.41, 26.77, 15.59, 4.98, 14.23, 18.39, 26.58],
    "a-filada": [1.84, -1.79, -11.10, -15.37, -0.76, -5.98, -6.71, -5.01],
}
GAIN = {
    "filada": [1.08, 28.17, 23.03, 25.02, 3.90, 20.95, 23.75, 17.60],
    "a-filada": [1.63, 15.17, 22.73, 27.02, 1.13, 14.14, 11.92, 7.79],
}
STABLE_NA = [224.8, 300.4, 389.6, 501.6, 626.1, 448.4, 333.0, 263.8]  # table 5's
TRAFFIC = {
    "na": [59.45, 31.29, 25.98, 22.78],
    "filada": [59.81, 31.76, 22.62, 17.54],
    "a-filada": [51.11, 21.94, 14.80, 11.25],
}


def column(samples: Samples, **style: Any) -> list[str]:
    found = measures.interval(samples)
    return cells.with_interval(found["mean"], found["high"], **style)


def share(samples: Samples) -> list[str]:
    return column(samples, percent=True, signed=True)


def beside(ours: list[str], papers: list[Any], form: str = "{:+.1f}%") -> list[str]:
    theirs = [form.format(value).replace("-", "\N{MINUS SIGN}") for value in papers]
    return [f"{mine} ({other})" for mine, other in zip(ours, theirs, strict=True)]


def layout(table: pd.DataFrame, columns: dict[str, list[str]]) -> pd.DataFrame:
    """The settings of `table`, and then the columns."""
    settings = table.index.droplevel("seed").unique().to_frame(index=False).map(axes.show)
    return settings.rename(columns=axes.short_names(list(settings.columns))).assign(**columns)


def against_na(runs: Runs, measure: str) -> pd.DataFrame:
    table = cost(runs, measure)
    others = {NAMES[name]: share(excess(table, name, "na")) for name in NAMES if name != "na"}
    return layout(table, {"NA's cost": column(table["na"], decimals=1), **others})


def table3(runs: Runs, timing: str) -> pd.DataFrame:
    false, dismissed = (pd.DataFrame(t.xs(timing, level=TIMING)) for t in measures.alarms(runs))
    columns = {}
    for heading, name in {"PCA200": PCA200, "PCA160": PCA160, "RV160": RV160}.items():
        ours = column(false[name], decimals=1)
        columns[f"{heading} FA"] = beside(ours, FALSE_ALARMS[name], "{}")
        counts = measures.interval(dismissed[name])
        ours = [f"{m * n:.0f}/{n}" for m, n in zip(counts["mean"], counts["seeds"], strict=True)]
        columns[f"{heading} FD"] = beside(ours, DISMISSALS[name], "{}")
    return layout(false, columns)


def pay_and_gain(runs: Runs, name: str) -> pd.DataFrame:
    varying, stable = cost(runs, "varying"), cost(runs, "stable")
    pay, gain = excess(varying, name, "na"), -excess(stable, name, "na")
    if name == "filada":
        during, after = measures.around_adaption(runs, "na")
        columns = {
            "Seeds that adapted": list(map(str, measures.interval(during)["seeds"])),
            "Pay, in the update": beside(share(during), PAY[name]),
            "Gain, after it": beside(share(-after), GAIN[name]),
            "Pay, middle third": share(pay),
            "Gain, last third": share(gain),
        }
    else:
        columns = {
            "NA's stable cost": beside(column(stable["na"], decimals=1), STABLE_NA, "{}"),
            "Pay": beside(share(pay), PAY[name]),
            "Gain": beside(share(gain), GAIN[name]),
        }
    return layout(varying, columns)


def against_gt(runs: Runs) -> pd.DataFrame:
    columns = {
        f"{NAMES[name]}, {stage}": share(excess(cost(runs, stage), name, "gt"))
        for name in ("a-filada", "filada")
        for stage in ("initial", "varying", "stable")
    }
    columns["FilAda, in the update"] = share(measures.around_adaption(runs, "gt")[0])
    return layout(cost(runs), columns)


def table6(runs: Runs) -> pd.DataFrame:
    table = measures.evaluations(runs)
    columns = {NAMES[n]: beside(column(table[n]), TRAFFIC[n], "{:.2f}") for n in TRAFFIC}
    papers = [100 * (a / n - 1) for a, n in zip(TRAFFIC["a-filada"], TRAFFIC["na"], strict=True)]
    columns["A-FilAda against NA"] = beside(share(excess(table, "a-filada", "na")), papers)
    return layout(table, columns)


def table6_variants(runs: Runs) -> pd.DataFrame:
    table = measures.evaluations(runs)
    probes = measures.by_strategy(runs, runs.summary(), "probe_cost")["a-filada"]
    settings = table.index.droplevel("seed").unique().to_frame(index=False).to_dict("records")
    return pd.DataFrame(
        {
            "Filter": [
                f"{s['workload.value']} {s['workload.compare']} quantile {s['workload.quantile']}"
                for s in settings
            ],
            "Start": [
                "hindsight"
                if s["workload.told"] == "true"
                else f"{s['calibrate']} items"
                if s["calibrate"]
                else "0.5 for all"
                for s in settings
            ],
            "NA": column(table["na"]),
            "A-FilAda": column(table["a-filada"]),
            "Of which probes": column(probes, decimals=1),
            "A-FilAda against NA": share(excess(table, "a-filada", "na")),
        }
    )


def tables(batches: Batches) -> dict[str, pd.DataFrame]:
    made = {name: against_na(batches[name], measure) for name, measure in FIGURES.items()}
    made |= {name: against_gt(batches[name]) for name in ("figure11", "figure12")}
    made |= {f"table3-{t}": table3(batches["table3"], t) for t in ("synchronous", "asynchronous")}
    made["table4"] = pay_and_gain(batches["table4"], "filada")
    made["table5"] = pay_and_gain(batches["table5"], "a-filada")
    if "table6" in batches:
        made["table6"] = table6(batches["table6"])
        made["table6-variants"] = table6_variants(batches["table6-variants"])
    return made


def figures(batches: Batches) -> Iterator[tuple[str, Figure]]:
    for name, measure in FIGURES.items():
        yield name, plots.sweep(batches[name], batches[name].axes[0], measure)
    for name in ("figure11", "figure12"):
        for stage in ("initial", "varying", "stable"):
            yield f"{name}-{stage}", plots.sweep(batches[name], measures.CHANGED, stage)

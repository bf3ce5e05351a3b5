"""The false alarms that change-odds raises on stable streams, over those asked for."""

import tomllib
from pathlib import Path

import pandas as pd
from odds_shadows import change_odds, odds_label, scores

RATES = (0.1, 0.5, 2.0)
FIRST_SEED = 10_001


def tables(results: Path) -> dict[str, pd.DataFrame]:
    rows = []
    streams = tomllib.loads(Path(__file__).with_name("stable.toml").read_text())
    for number, (name, experiment) in enumerate(streams.items(), 1):
        workload, runs = experiment["workload"], experiment.pop("runs")
        workload["changed"] = 0.0
        if "stated" in experiment:
            stated = {"selectivity": experiment.pop("stated")}
            experiment["filters"] = {f"f{i}": stated for i in range(workload.get("filters", 100))}
        seeds = range(FIRST_SEED * number, FIRST_SEED * number + runs)
        found = scores(experiment, change_odds(RATES), seeds, results / name)
        raised = found.groupby("monitor")["false_alarms"].sum()
        row = {"stream": name, "runs": runs, "items a run": workload["items"]}
        for rate in RATES:
            count, asked = raised[odds_label(rate)], rate * runs * workload["items"] / 1000
            row[f"at {rate:g}"] = f"{count / asked:.2f} ({count:,})"
        rows.append(row)
    return {"rates": pd.DataFrame(rows)}

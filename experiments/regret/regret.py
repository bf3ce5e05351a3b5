"""Looks for workloads on which `riffle` costs more than a plainer strategy, and fills in a page."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.pages import fill_in, markdown
from experiments.regret import cheap_tests
from experiments.regret.cases import CASES
from experiments.regret.drawn import draw
from experiments.regret.workload import Workload, bill

PLAIN = ["written", "na"]
RIVALS = [*PLAIN, "a-filada", "velox-rank"]
CASE_SEEDS = 10
TIMED_SEEDS = 3
NEAR, MOST_SHARE_ABOVE, MOST = 1.03, 0.02, 1.15
WORST_SHOWN = 10

Tables = dict[str, pd.DataFrame]


def bills(workload: Workload, rivals: list[str], folder: Path) -> dict[str, float]:
    experiment = workload.experiment(folder / "trace.h5")
    return {name: bill(experiment, name, folder / "log.h5") for name in ["riffle", *rivals]}


def ratio(paid: dict[str, float]) -> float:
    return paid["riffle"] / min(value for name, value in paid.items() if name != "riffle")


def verdict(value: float, most: float) -> str:
    return f"{most:g}: {'met' if value <= most else 'missed'}"


def case_table(ratios: dict[str, tuple[list[float], float]]) -> pd.DataFrame:
    rows = [
        [name, f"{np.mean(own):.3f}", f"{max(own):.3f}", verdict(float(np.mean(own)), most)]
        for name, (own, most) in ratios.items()
    ]
    return pd.DataFrame(rows, columns=["workload", "mean", "worst seed", "target for the mean"])


def cases(seeds: range, folder: Path) -> Tables:
    ratios = {}
    for name, (make, most) in CASES.items():
        workloads = (make(np.random.default_rng(seed)) for seed in seeds[:CASE_SEEDS])
        ratios[name] = [ratio(bills(workload, PLAIN, folder)) for workload in workloads], most
    return {"cases": case_table(ratios)}


def times(seeds: range, folder: Path) -> Tables:
    def timed(shape: tuple[int, int, int, int], seed: int) -> float:
        experiment = cheap_tests.experiment(shape, np.random.default_rng(seed), folder / "rows.csv")
        strategies = ["riffle", *PLAIN]
        return ratio(cheap_tests.processor_seconds(experiment, strategies, folder / "log.h5"))

    ratios = {
        name: ([timed(shape, seed) for seed in seeds[:TIMED_SEEDS]], cheap_tests.MOST)
        for name, shape in cheap_tests.SHAPES.items()
    }
    return {"times": case_table(ratios)}


def drawn(seeds: range, folder: Path) -> Tables:
    rows = []
    for seed in seeds:
        workload = draw(seed)
        paid = bills(workload, RIVALS, folder)
        best = min(RIVALS, key=paid.__getitem__)
        rows.append([seed, ratio(paid), f"`{best}`", "; ".join(workload.traits)])
    table = pd.DataFrame(rows, columns=["seed", "ratio", "best rival", "workload"])
    ratios = table["ratio"]
    above = int((ratios > NEAR).sum())
    summary = [
        ["Workloads", str(len(ratios)), "-"],
        ["Geometric mean", f"{np.exp(np.log(ratios).mean()):.3f}", "-"],
        [f"Above {NEAR}", str(above), verdict(above, MOST_SHARE_ABOVE * len(ratios))],
        ["Worst", f"{ratios.max():.3f}", verdict(ratios.max(), MOST)],
    ]
    worst = table.nlargest(WORST_SHOWN, "ratio")
    return {
        "drawn": pd.DataFrame(summary, columns=["figure", "value", "target"]),
        "worst": worst.assign(
            seed=worst["seed"].map(str), ratio=worst["ratio"].map("{:.3f}".format)
        ),
    }


PARTS = {"cases": cases, "times": times, "drawn": drawn}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--first-seed", type=int, default=3001)
    parser.add_argument("--workloads", type=int, default=500, help="how many to draw")
    parser.add_argument("--page", type=Path, help="the Markdown page whose tables are replaced")
    options = parser.parse_args()
    if options.first_seed < 0 or options.workloads < 1:
        parser.error("--first-seed must be at least 0, and --workloads at least 1")
    seeds = range(options.first_seed, options.first_seed + options.workloads)
    with tempfile.TemporaryDirectory(prefix="riffle-regret-") as folder:
        for part in options.parts:
            for name, table in PARTS[part](seeds, Path(folder)).items():
                print(markdown(table), flush=True)
                if options.page:
                    fill_in(options.page, name, table)


if __name__ == "__main__":
    main()

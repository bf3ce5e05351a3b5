"""Races the strategies on one synthetic stream, and prints the comparison."""

import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np

EXPERIMENT = Path(__file__).resolve().parent.parent / "experiments" / "synthetic.toml"
STRATEGIES = ["gt", "na", "periodic", "filada", "filada-rv", "a-filada"]
SEEDS = range(1, 6)


def cost_an_item(riffle: str, folder: Path, strategy: str, seed: int) -> tuple[float, float]:
    """In all, and for probes."""
    path = folder / f"{strategy}-{seed}.h5"
    options = ["--strategy", strategy, "--set", f"seed={seed}", "-o", str(path), "--force"]
    subprocess.run([riffle, "run", EXPERIMENT, *options], stdout=subprocess.DEVNULL, check=True)
    with h5py.File(path) as log:
        items = log.attrs["committed_items"]
        return log["windows/cost"][:].sum() / items, log["windows/probe_cost"][:].sum() / items


def main(riffle: str, folder: Path) -> None:
    costs = {
        strategy: np.mean([cost_an_item(riffle, folder, strategy, seed) for seed in SEEDS], axis=0)
        for strategy in STRATEGIES
    }
    print(f"{'strategy':<12}{'cost an item':>14}{'of it probes':>14}{'against gt':>12}")
    for strategy, (total, probes) in sorted(costs.items(), key=lambda entry: entry[1][0]):
        print(f"{strategy:<12}{total:>14.1f}{probes:>14.1f}{total / costs['gt'][0]:>12.3f}")
    print(f"\nMeans over {len(SEEDS)} seeds. The logs are in {folder}.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

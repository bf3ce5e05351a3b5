"""A promise with a real model as the filter: the saving in calls, and in wall time."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import riffle

from experiments.pages import fill_in, markdown

EXPERIMENT = Path(__file__).with_name("praise.toml")


def timed(output: Path, **overrides: float) -> dict[str, float]:
    """The whole command: loading the model, learning and logging too."""
    output.unlink(missing_ok=True)
    began = time.perf_counter()
    log = riffle.run(EXPERIMENT, output, overrides=overrides)
    seconds = time.perf_counter() - began
    totals = log.table("windows", ["evaluations", "matches", "cost"]).sum()
    return {
        "calls": totals["evaluations"],
        "matches": totals["matches"],
        "seconds in the model": totals["cost"],
        "seconds in all": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--page", type=Path, help="to fill in")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    timed(options.output / "warm-up.h5", limit=10)  # which may have to download the model
    # Side by side, so that a machine whose speed wanders treats both alike.
    with ThreadPoolExecutor() as pool:
        exact_run = pool.submit(timed, options.output / "exact.h5", **{"promise.recall": 1.0})
        promised, exact = timed(options.output / "promised.h5"), exact_run.result()
    table = pd.DataFrame(
        [
            {"": "exact"} | {key: f"{value:,.0f}" for key, value in exact.items()},
            {"": "promised"} | {key: f"{value:,.0f}" for key, value in promised.items()},
            {"": "less by"} | {key: f"{1 - promised[key] / exact[key]:.1%}" for key in exact},
        ]
    )
    print(markdown(table))
    if options.page:
        fill_in(options.page, "model", table)


if __name__ == "__main__":
    main()

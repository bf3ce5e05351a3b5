"""The runs that have no complete log, and why."""

from collections.abc import Iterator

import pandas as pd

from riffle.report.blocks import Block, Options, Table
from riffle.run_set import RunSet

TITLE = "Failed and unfinished runs"
ORDER = 90
ALL_RUNS = True


def of_batch(runs: RunSet, options: Options) -> Iterator[Block]:
    if problems := runs.problems:
        rows = [(problem.run, problem.status, problem.error) for problem in problems]
        shown = pd.DataFrame(rows, columns=["Run", "Status", "Detail"])
        yield Table("problems", shown, "These runs count in no comparison.")

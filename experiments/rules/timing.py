"""Processor time on the rules: against the written order, and with ten times as many."""

import resource
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import riffle

from experiments.rules.spamassassin import Rules, as_text, load

COPIES = 10
COPIED_ITEMS = 200

Experiment = dict[str, Any]


def copied(rules: Rules, copies: int, folder: Path) -> Experiment:
    """Each copy has filters of its own, and reads its own stretch of the messages."""
    outcomes = pd.read_csv(rules.table)
    stretches = [
        outcomes[copy * COPIED_ITEMS :][:COPIED_ITEMS]
        .add_prefix(f"c{copy}_")
        .reset_index(drop=True)
        for copy in range(copies)
    ]
    table, path = pd.concat(stretches, axis=1), folder / f"{copies}.csv"
    table.to_csv(path, index=False)
    formulas = {
        f"c{copy}_{name}": as_text(tree, f"c{copy}_")
        for copy in range(copies)
        for name, tree in rules.formulas.items()
    }
    return Rules(list(table.columns), {}, {}, path).experiment() | {"queries": formulas}


def seconds(experiment: Experiment, strategy: str) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return children.ru_utime + children.ru_stime

    before = used()
    riffle.run(experiment | {"log": "windows"}, strategy=strategy)
    return used() - before


def times(options: Namespace) -> Iterator[tuple[str, pd.DataFrame]]:
    def row(name: str, target: int, *pair: tuple[Experiment, str]) -> list[str]:
        turns = [[seconds(*run) for run in pair] for _ in range(options.repeats)]
        over, under = map(min, zip(*turns, strict=True))
        verdict = f"{target}: {'met' if over <= target * under else 'missed'}"
        return [name, f"{over:.2f} / {under:.2f}", f"{over / under:.1f}", verdict]

    rules = load()
    whole = rules.experiment()
    with tempfile.TemporaryDirectory() as folder:
        many, one = (copied(rules, copies, Path(folder)) for copies in (COPIES, 1))
        rows = [
            row("`riffle` over `written`", 20, (whole, "riffle"), (whole, "written")),
            row(f"`riffle`, {COPIES} copies over one", 15, (many, "riffle"), (one, "riffle")),
        ]
    yield "times", pd.DataFrame(rows, columns=["processor time", "seconds", "ratio", "target"])

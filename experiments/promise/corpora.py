"""Experiments on labelled corpora, in which each label is a filter that costs 1."""

import os
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

Experiment = dict[str, Any]
Queries = dict[str, list[str]]


@dataclass(frozen=True)
class Corpus:
    path: Path
    tests: dict[str, str]  # by label, the commonest first

    def experiment(self, queries: Queries, scope: str) -> Experiment:
        used = {label for labels in queries.values() for label in labels}
        filters = {k: {"test": test, "cost": 1.0} for k, test in self.tests.items() if k in used}
        return {
            "visible": ["text"],
            "workload": {"plugin": "table", "path": self.path},
            "filters": filters,
            "queries": queries,
            "promise": {"recall": 0.9, "scope": scope},
        }

    def labels(self, most: int | None = None) -> Queries:
        return {label: [label] for label in list(self.tests)[:most]}

    def conjunctions(self, count: int, seed: int) -> Queries:
        """Each is two or three of the labels of some text, so none is without a match."""
        table = read(self.path)[list(self.tests)]
        texts = [list(table.columns[row == 1]) for row in table.to_numpy()]
        draw, drawn = random.Random(seed), set[tuple[str, ...]]()
        while len(drawn) < count:
            labels, size = sorted(draw.choice(texts)), draw.choice([2, 3])
            if len(labels) >= size:
                drawn.add(tuple(sorted(draw.sample(labels, size))))
        return {"-".join(labels): list(labels) for labels in sorted(drawn)}


def path_of(name: str) -> Path:
    return Path(os.environ["RIFFLE_DATA"], "text", f"{name}.csv.gz")


@cache
def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False)


def corpus(name: str, column: str | None = None) -> Corpus:
    """Its labels are the values of `column`, or else its columns of 0 and 1."""
    table = read(path_of(name))
    if column:
        tests = {label: f"{column} == '{label}'" for label in table[column].value_counts().index}
    else:
        tests = {label: f"{label} == 1" for label in table.columns.drop("text")}
    return Corpus(path_of(name), tests)

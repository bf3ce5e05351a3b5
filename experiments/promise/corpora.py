"""Experiments on labelled corpora, in which each label is a filter that costs 1."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from experiments import label_queries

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

    def conjunctions(self, seed: int) -> Queries:
        table = read(self.path)[list(self.tests)]
        texts = [set(table.columns[row == 1]) for row in table.to_numpy()]
        return {"-".join(labels): labels for labels in label_queries.conjunctions(texts, seed)}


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

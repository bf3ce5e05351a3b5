"""Counts the calls that DuckDB and Polars make on the rules, and prints them as JSON.

Each predicate is an opaque function of a batch of messages. It runs in the environment `rivals`.
"""

import json
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
from duckdb.func import ARROW
from duckdb.sqltypes import BIGINT, BOOLEAN

from experiments.rules.spamassassin import Group, Leaf, Rules, demand, load


class Predicates:
    def __init__(self, rows: list[dict[str, bool]]) -> None:
        self.items = len(rows)
        self.outcomes = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        self.calls = {name: np.zeros(self.items, int) for name in self.outcomes}
        self.lock = Lock()

    def call(self, name: str, items: Any) -> Any:
        with self.lock:
            np.add.at(self.calls[name], items, 1)
        return self.outcomes[name][items]


def as_sql(node: Leaf | Group) -> str:
    """With NOT at the leaves, since a WHERE does not short-circuit beneath one."""
    if isinstance(node, Leaf):
        return f'{"" if node.wanted else "NOT "}"{node.predicate}"(item)'
    parts = [as_sql(part) for part in node.parts]
    if node.needed in (1, len(parts)):
        return f"({(' OR ' if node.needed == 1 else ' AND ').join(parts)})"
    return (
        f"({' + '.join(f'CASE WHEN {part} THEN 1 ELSE 0 END' for part in parts)} >= {node.needed})"
    )


def by_duckdb(rules: Rules, predicates: Predicates) -> list[int]:
    def function(name: str) -> Callable[[Any], Any]:
        return lambda items: pa.array(predicates.call(name, items.to_numpy()))

    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(
            f"CREATE TABLE mail AS SELECT range AS item FROM range({predicates.items})"
        )
        for name in rules.predicates:
            database.create_function(name, function(name), [BIGINT], BOOLEAN, type=ARROW)
        conditions = (as_sql(demand(tree)) for tree in rules.formulas.values())
        return [
            len(database.execute(f"SELECT item FROM mail WHERE {condition}").fetchall())
            for condition in conditions
        ]


def column_of(name: str, predicates: Predicates) -> Any:
    return pl.col("item").map_batches(
        lambda items: pl.Series(predicates.call(name, items.to_numpy())),
        return_dtype=pl.Boolean,
        is_elementwise=True,
    )


def as_expression(node: Leaf | Group, column: Callable[[str], Any]) -> Any:
    if isinstance(node, Leaf):
        return column(node.predicate) if node.wanted else ~column(node.predicate)
    return pl.sum_horizontal(as_expression(part, column) for part in node.parts) >= node.needed


def by_polars_columns(rules: Rules, predicates: Predicates) -> list[int]:
    mail = pl.LazyFrame({"item": range(predicates.items)}).with_columns(
        **{name: column_of(name, predicates) for name in rules.predicates}
    )
    answers = {name: as_expression(demand(tree), pl.col) for name, tree in rules.formulas.items()}
    return list(mail.select(**answers).sum().collect().row(0))


def by_polars_filters(rules: Rules, predicates: Predicates) -> list[int]:
    """Polars' expressions do not short-circuit, so each part of an `and` is a filter of its own."""

    def narrowed(mail: Any, node: Leaf | Group) -> Any:
        if isinstance(node, Leaf) or node.needed < len(node.parts):
            return mail.filter(as_expression(node, partial(column_of, predicates=predicates)))
        for part in node.parts:
            mail = narrowed(mail, part)
        return mail

    mail = pl.DataFrame({"item": range(predicates.items)})
    return [narrowed(mail, demand(tree)).height for tree in rules.formulas.values()]


RIVALS = {
    f"DuckDB {duckdb.__version__}, a `WHERE` for each rule": by_duckdb,
    f"Polars {pl.__version__}, a chain of filters for each rule": by_polars_filters,
    f"Polars {pl.__version__}, a column for each predicate": by_polars_columns,
}


def main() -> None:
    rules = load()
    rows = rules.outcomes()
    counts = {}
    for name, rival in RIVALS.items():
        predicates = Predicates(rows)
        if rival(rules, predicates) != list(rules.matches.values()):
            raise RuntimeError(f"{name}: the numbers of matches are not the file's")
        calls = np.array(list(predicates.calls.values()))
        counts[name] = [calls.sum() / len(rows), np.count_nonzero(calls) / len(rows)]
    print(json.dumps(counts))


if __name__ == "__main__":
    main()

"""Where two logs that should have equal contents (docs/log-format.md) first differ."""

import math
from dataclasses import dataclass
from typing import Any

from riffle import calls, hdf5
from riffle.difference.rows import Mismatch, blocks, first_mismatch, item_of
from riffle.log import Log, StrPath

# A plugin that was built again has another hash, and may well do the same.
NOT_COMPARED = {("plugins", "hash"), *calls.UNREPEATABLE}
# Where several tables differ at one item, the causes come before their effects.
CAUSES_FIRST = ("applicable", "evaluations", "decisions")
NAMED_IN = {"filter": "filters", "query": "queries", "feature": "features"}
CODES = {"outcome": ("false", "true", "error"), "purpose": ("answer", "probe", "calibration")}


@dataclass(frozen=True)
class Difference:
    """`item` is None for what holds for the whole run, such as a filter's name. In /windows and
    /deadlines it is the window's first. `table` is empty for a root attribute."""

    item: int | None
    table: str
    what: str

    def __str__(self) -> str:
        return self.what if self.item is None else f"at item {self.item}, {self.what}"


def _layout(log: Log) -> dict[str, dict[str, tuple[bool, int]]]:
    """For each column of each table: whether it is measured, and its width."""
    tables = log.tables()
    with hdf5.open_file(log.path) as file:
        return {
            table: {
                name: (bool(column.attrs.get("measured")), math.prod(column.shape[1:]))
                for name, column in file[table].items()
                if hasattr(column, "shape")
            }
            for table in tables
        }


def _shown(log: Log, table: str, column: str, value: Any) -> str:
    if not table.startswith("metrics/") and isinstance(value, int) and value >= 0:
        if column in NAMED_IN and value < log.rows(NAMED_IN[column]):
            value = log.arrays(NAMED_IN[column], ["name"], slice(value, value + 1))["name"][0]
        elif value < len(CODES.get(column, ())):
            value = CODES[column][value]
    return hdf5.text(value)


def _what(a: Log, b: Log, table: str, found: Mismatch) -> str:
    if found.a is None or found.b is None or found.a.get("item") != found.b.get("item"):
        longer = found.a and (found.b is None or found.a["item"] == item_of(found))
        return f"/{table} has a row in {'A' if longer else 'B'} that the other lacks"
    column, values = found.column, (found.a[found.column], found.b[found.column])
    if isinstance(values[0], list):
        pairs = list(zip(*values, strict=False))
        place = next((i for i, (x, y) in enumerate(pairs) if repr(x) != repr(y)), 0)
        column, values = f"{column}[{place}]", pairs[place]
    elif table == "evaluations" and column != "filter":
        column += f" of {_shown(a, table, 'filter', found.a['filter'])}"
    in_a, in_b = (
        _shown(log, table, found.column, v) for log, v in zip((a, b), values, strict=True)
    )
    return f"/{table}/{column} is {in_a} in A and {in_b} in B"


def _span(table: str, found: Mismatch) -> tuple[int | None, int]:
    """The first item that may differ, and the one by which something has."""
    row = found.a or found.b or {}
    if table == "items":
        return found.row, found.row
    if "item" in row:
        return item_of(found), item_of(found)
    return (row["start"], row["stop"] - 1) if "start" in row else (None, -1)


def first_difference(a: StrPath | Log, b: StrPath | Log) -> Difference | None:
    """None if they agree in all but measured times, paths, hashes and what was remembered. Between
    a full log and one of windows, only the tables that both have count."""
    a, b = (log if isinstance(log, Log) else Log(log) for log in (a, b))
    of_a, of_b = _layout(a), _layout(b)
    found: list[tuple[int, Difference]] = []
    shared = [
        table for table in dict.fromkeys([*CAUSES_FIRST, *of_a]) if table in of_a and table in of_b
    ]
    with a.kept_open(), b.kept_open():
        for table in shared:
            columns = [
                name
                for name in sorted(of_a[table].keys() & of_b[table].keys(), key=_leading)
                if not (
                    of_a[table][name][0] or of_b[table][name][0] or (table, name) in NOT_COMPARED
                )
            ]
            width = sum(of_a[table][name][1] for name in columns) or 1
            tables = (blocks(log, table, columns, width) for log in (a, b))
            if columns and (mismatch := first_mismatch(next(tables), next(tables), columns)):
                item, known_by = _span(table, mismatch)
                found.append((known_by, Difference(item, table, _what(a, b, table, mismatch))))
    if found:
        return min(found, key=lambda entry: entry[0])[1]
    if a.config.get("log") == b.config.get("log"):
        for table in sorted(of_a.keys() ^ of_b.keys()):
            return Difference(None, table, f"only {'A' if table in of_a else 'B'} has /{table}")
    for name in ("items", "status", "strategy", "seed", "oracle", "cost_unit"):
        if (in_a := getattr(a, name)) != (in_b := getattr(b, name)):
            return Difference(None, "", f"{name} is {in_a!r} in A and {in_b!r} in B")
    return None


def _leading(column: str) -> tuple[int, str]:
    """Sorts what a row is about before what it says of that."""
    first = ("item", "start", "stop", "name", "kind", "filter", "outcome")
    return (first.index(column) if column in first else len(first), column)

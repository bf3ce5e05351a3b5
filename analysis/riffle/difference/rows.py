"""Reads tables in blocks, and two of them side by side, in memory that does not grow with them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from riffle.errors import InputError
from riffle.hdf5 import Array, Columns
from riffle.log import Log

BLOCK_ROWS = 1 << 18

Row = dict[str, Any]


@contextmanager
def trusting(log: Log) -> Iterator[None]:
    """Around code that uses the log's values as indices."""
    try:
        yield
    except IndexError:
        raise InputError(f"{log.path} is damaged; copy it again, or repeat the run") from None


def blocks(log: Log, table: str, columns: Sequence[str], width: int = 1) -> Iterator[Columns]:
    """`width` is how many values a row stands for."""
    return log.chunks(table, columns, max(1, BLOCK_ROWS // width))


def some(block: Columns, rows: Array | slice) -> Columns:
    return {name: column[rows] for name, column in block.items()}


def length(block: Columns) -> int:
    return len(next(iter(block.values()), ()))


def row_at(block: Columns, index: int) -> Row:
    return {name: column[index : index + 1].tolist()[0] for name, column in block.items()}


class Mismatch(NamedTuple):
    """The first rows that differ. One is None if its table ends there."""

    row: int
    a: Row | None
    b: Row | None
    column: str  # the first that differs; empty if a table ends
    before: Row | None  # the last row that both have


def _unequal(a: Array, b: Array) -> Array:
    """For each row. NaN equals NaN."""
    if a.shape != b.shape:
        return np.ones(len(a), bool)
    unequal = a != b
    if a.dtype.kind == "f":
        unequal &= ~(np.isnan(a) & np.isnan(b))
    return np.asarray(unequal.reshape(len(a), -1).any(axis=1))


def first_mismatch(
    of_a: Iterable[Columns], of_b: Iterable[Columns], columns: Sequence[str]
) -> Mismatch | None:
    """Compares these columns. The two tables' blocks may be of any lengths."""
    rest_a, rest_b = filter(length, of_a), filter(length, of_b)
    a: Columns = {}
    b: Columns = {}
    row, before = 0, None
    while True:
        a = a if length(a) else next(rest_a, {})
        b = b if length(b) else next(rest_b, {})
        if not (a and b):
            ends = row_at(a, 0) if a else None, row_at(b, 0) if b else None
            return Mismatch(row, *ends, "", before) if a or b else None
        shared = min(length(a), length(b))
        unequal = np.array([_unequal(a[name][:shared], b[name][:shared]) for name in columns])
        same = int(unequal.any(axis=0).argmax()) if unequal.any() else shared
        before = row_at(a, same - 1) if same else before
        row += same
        if same < shared:
            column = columns[int(unequal[:, same].argmax())]
            return Mismatch(row, row_at(a, same), row_at(b, same), column, before)
        a, b = some(a, slice(shared, None)), some(b, slice(shared, None))


def item_of(found: Mismatch) -> int:
    """Of tables with the column `item`: the one that the runs were at when they parted."""
    items = [row["item"] for row in (found.a, found.b) if row]
    unfinished = found.before is not None and found.before["item"] in items
    return int(found.before["item"] if found.before and unfinished else min(items))

"""Reads committed rows from HDF5. Whole columns go through h5py's low-level calls, which cost a
fraction of the usual ones; that decides the speed of a report over thousands of small logs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = dict[str, Array]

# What h5py raises for a damaged file depends on where the damage lies.
READ_ERRORS = (OSError, KeyError, RuntimeError, ValueError, TypeError)


def open_file(path: Path) -> Any:
    try:
        # A run that is still writing holds the lock.
        return h5py.File(path, "r", locking=False, rdcc_nbytes=0)
    except OSError as error:
        if "locking" not in str(error):
            raise
        return h5py.File(path, "r")  # This process has it open already, with the usual locking.


def text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def decoded(column: Array) -> Array:
    """A column of bytes as one of str; any other as it is."""
    if column.dtype.kind not in "OS":
        return column
    distinct, places = np.unique(column, return_inverse=True)
    return np.array([text(value) for value in distinct], dtype=object)[places]


def committed_rows(group: Any) -> int:
    rows = np.empty((), np.int64)
    attribute = h5py.h5a.open(group, b"committed_rows")
    if attribute.shape != ():
        raise ValueError("committed_rows is not a number")
    attribute.read(rows, h5py.h5t.NATIVE_INT64)
    if rows < 0:
        raise ValueError("committed_rows is negative")
    return int(rows)


def open_table(file: Any, table: str) -> Any:
    return h5py.h5g.open(file.id, table.encode())


def read_columns(file: Any, table: str, names: Sequence[str], rows: slice) -> Columns:
    group = open_table(file, table)
    committed = committed_rows(group)
    wanted = rows.indices(committed)
    columns = {}
    for name in names:
        dataset = h5py.h5d.open(group, name.encode())
        shape = dataset.shape
        if not shape or shape[0] < committed:
            raise ValueError(f"/{table}/{name} lacks some of its {committed} committed rows")
        if wanted == (0, shape[0], 1):
            columns[name] = np.empty(shape, dataset.dtype)
            dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, columns[name])
        else:
            columns[name] = h5py.Dataset(dataset)[slice(*wanted)]
    return columns


def table_paths(group: Any) -> list[str]:
    """Of every table at or below this group."""
    found = [group.name.lstrip("/")] if "committed_rows" in group.attrs else []
    for name in group:
        if group.get(name, getclass=True) is h5py.Group:
            found += table_paths(group[name])
    return found

"""One run's log. Opening it reads the root attributes; a column is read when it is asked for."""

import json
import os
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from riffle import hdf5
from riffle.errors import InputError
from riffle.hdf5 import Columns
from riffle.queries import Query, read_queries

FORMAT_VERSION = 2
ALL_ROWS = slice(None)
# Seconds to wait before each new attempt at a file that its run may be committing.
PAUSES = (0.05, 0.2, 0.5)
RECENT_SECONDS = 5

StrPath = str | os.PathLike[str]
T = TypeVar("T")


class Plugin(NamedTuple):
    label: str
    role: str
    name: str
    hash: str
    shadow: bool


class Log:
    """A log as it was when opened: rows that its run commits later are not shown.

    No file stays open between calls, so any number of logs can be held at once.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self._location = self.path.absolute()
        self._file: Any = None
        self._may_grow = False
        if not self.path.is_file():
            problem = "is not a file" if self.path.exists() else "does not exist"
            raise InputError(f"{self.path} {problem}; name a log that `riffle run` wrote")
        self._read(self._read_header)
        self._may_grow = self.status == "running"

    def _read_header(self, file: Any) -> None:
        attributes = file.attrs
        found = hdf5.text(attributes.get("format", ""))
        if found != "riffle-log":
            what = f'has the format "{found}"' if found else "is an HDF5 file"
            raise InputError(
                f"{self.path} {what}, not a Riffle log; name a log that `riffle run` wrote"
            )
        version = int(attributes["format_version"])
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format_version {version}, and this package reads up to "
                f"{FORMAT_VERSION}; use the Riffle that wrote it, or a newer one"
            )
        self.status: str = hdf5.text(attributes["status"])
        self.error: str = "" if self.complete else hdf5.text(attributes.get("error", ""))
        self.items: int = int(attributes["committed_items"])
        self.oracle: bool = bool(attributes.get("oracle", 0))
        self.cost_unit: str = hdf5.text(attributes.get("cost_unit", ""))
        self.config_text: str = hdf5.text(attributes["config"])
        self.config: dict[str, Any] = tomllib.loads(self.config_text)
        self.strategy: str = hdf5.text(attributes["strategy"])
        self.seed: int = int(attributes["seed"])
        columns = hdf5.read_columns(file, "plugins", Plugin._fields, ALL_ROWS)
        self.plugins: list[Plugin] = [
            Plugin._make([*map(hdf5.text, texts), bool(shadow)])
            for *texts, shadow in zip(*columns.values(), strict=True)
        ]

    def __repr__(self) -> str:
        marks = self.status + (", oracle" if self.oracle else "")
        return f"<Log {self.path}: {self.strategy}, seed {self.seed}, {self.items} items, {marks}>"

    @property
    def complete(self) -> bool:
        return self.status == "complete"

    @property
    def promised_recall(self) -> float | None:
        """None unless a gate may have left matches out."""
        gated = any(plugin.role == "gate" for plugin in self.plugins)
        recall = float(self.config["promise"]["recall"]) if gated else 1
        return recall if recall < 1 else None

    @property
    def error_note(self) -> Path:
        """Where a batch keeps what it noted of this run's errors, if it is a batch's."""
        run_id = self._location.stem.rpartition("_")[2]
        return self._location.parent.parent / "errors" / f"{run_id}.json"

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return self._read(lambda file: dict(json.loads(file.attrs.get("provenance", "{}"))))

    @cached_property
    def filters(self) -> list[str]:
        """Their names, by index."""
        return [hdf5.text(name) for name in self.arrays("filters", ["name"])["name"]]

    @cached_property
    def queries(self) -> list[Query]:
        """Each query's tree and span."""
        filters = self.filters
        return self._read(lambda file: read_queries(file, filters))

    def tables(self, under: str = "/") -> list[str]:
        """The tables' names, such as "windows" and "metrics/wilson/tests"."""
        return self._read(lambda file: hdf5.table_paths(file[under]) if under in file else [])

    def has(self, table: str) -> bool:
        return self._read(lambda file: table.encode() in file.id)

    def rows(self, table: str) -> int:
        """How many rows the table has committed."""
        return self._read(lambda file: hdf5.committed_rows(hdf5.open_table(file, table)), table)

    def describe(self, table: str) -> pd.DataFrame:
        """The meaning, the unit and the width (0 for one value a row) of each column."""

        def read(file: Any) -> pd.DataFrame:
            rows = [
                (
                    name,
                    hdf5.text(column.attrs.get("description", "")),
                    hdf5.text(column.attrs.get("unit", "")),
                    sum(column.shape[1:]),
                )
                for name, column in file[table].items()
            ]
            return pd.DataFrame(rows, columns=["column", "description", "unit", "width"])

        return self._read(read, table).set_index("column")

    def arrays(self, table: str, columns: Sequence[str], rows: slice = ALL_ROWS) -> Columns:
        """Committed rows as NumPy arrays, with text left as bytes. The quickest way to read."""
        table = table.strip("/")

        def read(file: Any) -> Columns:
            found = hdf5.read_columns(file, table, columns, rows)
            return found if self.complete else self._finished_rows(file, table, found, rows)

        return self._read(read, table, columns)

    def chunks(self, table: str, columns: Sequence[str], size: int = 1 << 20) -> Iterator[Columns]:
        """`arrays` in pieces of `size` rows, for a table too long to hold."""
        for start in range(0, self.rows(table), size):
            yield self.arrays(table, columns, slice(start, start + size))

    def table(
        self, table: str, columns: Sequence[str] | None = None, rows: slice = ALL_ROWS
    ) -> pd.DataFrame:
        """A table, or some of its columns and rows. See `by_filter` for the wide columns."""
        with self.kept_open():
            if columns is None:
                columns = list(self.describe(table).query("width == 0").index)
            found = self.arrays(table, [columns] if isinstance(columns, str) else columns, rows)
        for name, column in found.items():
            if column.ndim > 1:
                raise InputError(f'"{name}" has a value for each filter; use by_filter("{name}")')
        return pd.DataFrame({name: hdf5.decoded(column) for name, column in found.items()})

    def by_filter(self, column: str) -> pd.DataFrame:
        """A wide column of /windows, such as "selectivity", indexed by each window's stop."""
        found = self.arrays("windows", ["stop", column])
        if found[column].ndim != 2:
            raise InputError(f'"{column}" has one value for a window; use table("windows")')
        return pd.DataFrame(found[column], pd.Index(found["stop"], name="stop"), self.filters)

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Makes several reads share one opening of the file."""
        if self._file is not None or not self.complete:  # A growing file must be opened afresh.
            yield
            return
        try:
            self._file = hdf5.open_file(self._location)
        except hdf5.READ_ERRORS as error:
            raise self._unreadable(error) from None
        try:
            yield
        finally:
            self._file.close()
            self._file = None

    def _finished_rows(self, file: Any, table: str, found: Columns, rows: slice) -> Columns:
        """Drops rows about items that were not committed when the log was opened."""
        if table == "calls":  # They were paid for, whether or not their items were finished.
            return found
        if table == "items":
            keep = np.arange(*rows.indices(hdf5.committed_rows(file[table].id))) < self.items
        elif "stop" in file[table] and "start" in file[table]:
            keep = hdf5.read_columns(file, table, ["stop"], rows)["stop"] <= self.items
        elif "item" in file[table]:
            keep = hdf5.read_columns(file, table, ["item"], rows)["item"] < self.items
        else:
            return found
        return {name: column[keep] for name, column in found.items()}

    def _read(self, read: Callable[[Any], T], table: str = "", columns: Sequence[str] = ()) -> T:
        def attempt(file: Any) -> T:
            try:
                return read(file)
            except hdf5.READ_ERRORS:
                self._check_names(file, table, columns)
                raise

        pauses = iter(PAUSES)
        while True:
            try:
                if self._file is not None:
                    return attempt(self._file)
                before = self._last_commit() if self._may_grow else None
                with hdf5.open_file(self._location) as file:
                    found = attempt(file)
                if before is not None and self._last_commit() != before:
                    raise OSError("its run committed while it was being read")
                return found
            except hdf5.READ_ERRORS as error:
                pause = next(pauses, None)
                if pause is None or not self._recently_written():
                    raise self._unreadable(error) from None
                time.sleep(pause)

    def _last_commit(self) -> tuple[Any, ...]:
        """Tells one commit of a live log from the next, which changes it under an open reader."""
        with hdf5.open_file(self._location) as file:
            return file.attrs.get("status"), file.attrs.get("committed_items")

    def _check_names(self, file: Any, table: str, columns: Sequence[str]) -> None:
        if table and table not in file:
            brief = self.config.get("log") == "windows"
            hint = '; log = "windows" leaves out those that grow with every item' if brief else ""
            known = ", ".join(hdf5.table_paths(file))
            raise InputError(f'{self.path} has no table "{table}"; it has {known}{hint}') from None
        for name in columns:
            if name not in file[table]:
                known = ", ".join(file[table])
                message = f'{self.path}: /{table} has no column "{name}"; it has {known}'
                raise InputError(message) from None

    def _recently_written(self) -> bool:
        try:
            return time.time() - self._location.stat().st_mtime < RECENT_SECONDS
        except OSError:
            return False

    def _unreadable(self, error: Exception) -> InputError:
        if isinstance(error, PermissionError | FileNotFoundError):
            return InputError(f"cannot read {self.path}: {os.strerror(error.errno or 0)}")
        if "signature not found" in str(error):
            return InputError(
                f"{self.path} is not an HDF5 file, so not a Riffle log; "
                "if it is the log of a run that was killed, try `riffle recover`"
            )
        problem = "truncated" if "truncated file" in str(error) else f"damaged ({error})"
        return InputError(f"{self.path} is {problem}; copy it again, or repeat the run")


def open_log(path: StrPath) -> Log:
    """Raises InputError for a file that is not a sound log of a known version."""
    return Log(path)

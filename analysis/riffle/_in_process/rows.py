"""The caller's rows, as Arrow's C streams."""

import ctypes
import hashlib
import io
import itertools
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any

import pandas as pd
import pyarrow as pa

from riffle.errors import InputError

KINDS = "a pandas, Polars or Arrow frame, a dict of columns, or an iterable of dicts or of frames"
UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)

_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Hasher(io.RawIOBase):
    def __init__(self) -> None:
        self.hash = hashlib.sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.hash.update(data)
        return len(data)


class Rows:
    """A whole table is one stream. An iterator gives one for each row or frame, when asked."""

    def __init__(self, source: Any) -> None:
        self.left_out: dict[str, str] = {}  # the columns that Arrow cannot hold, and why
        self._held: set[str] = set()
        self.index = source.index if isinstance(source, pd.DataFrame) else None
        self._waiting: deque[Any] = deque()
        self._whole = self._as_frame(source)
        if isinstance(source, list | tuple) and all(map(_is_row, source)):
            self._whole = self._of_rows(source) if source else None
            self._waiting.extend(source)
        if self._whole is not None:
            self._parts: Iterator[Any] = iter([self._whole])
        elif isinstance(source, Iterable) and not isinstance(source, str | bytes):
            self._parts = map(self._part, source)
        else:
            raise InputError(f"the rows are a {type(source).__name__}; give {KINDS}")

    @property
    def length(self) -> int | None:
        return len(self._whole) if isinstance(self._whole, Sized) else None

    def is_empty(self) -> bool:
        """Of columns too. This waits for an iterator's first row."""
        first = list(itertools.islice(self._parts, 1))
        self._parts = itertools.chain(first, self._parts)
        return not first

    def workload(self, is_logged: bool) -> dict[str, str]:
        """A log names its rows, so that runs on other rows are never paired with it."""
        entry = {"plugin": "frame", "rows": ""}
        if is_logged and isinstance(self._whole, pa.Table):
            hasher = _Hasher()
            with pa.ipc.new_stream(hasher, self._whole.schema.remove_metadata()) as writer:
                writer.write_table(self._whole)
            entry["rows"] = hasher.hash.hexdigest()
        elif is_logged:
            entry["rows"] = uuid.uuid4().hex
        return entry if self._whole is not None else entry | {"path": "-"}

    def streams(self) -> Iterator[int]:
        """Their addresses, each valid until the next."""
        for part in self._parts:
            capsule = part.__arrow_c_stream__()
            yield _pointer_in(capsule, b"arrow_array_stream")

    def take_oldest(self) -> Any:
        """The row as it was given, or None if it was part of a frame."""
        return self._waiting.popleft() if self._waiting else None

    def forget_rows(self) -> None:
        self._waiting = deque(maxlen=0)

    def _part(self, given: Any) -> Any:
        if _is_row(given):
            self._waiting.append(given)
            return self._of_rows([given])
        if (frame := self._as_frame(given)) is None:
            raise InputError(f"a row is {given!r:.80}, not a dict; give {KINDS}")
        table = pa.table(frame)
        self._waiting.extend([None] * len(table))
        return table

    def _as_frame(self, source: Any) -> Any:
        if isinstance(source, pd.DataFrame | Mapping):
            return self._of_columns(source.items())
        if hasattr(source, "get_columns"):  # Polars, so that one odd column spoils no other
            return self._of_columns((own.name, own) for own in source.get_columns())
        if not hasattr(source, "__arrow_c_stream__"):
            return None
        try:
            reader = pa.RecordBatchReader.from_stream(source)
            return reader.read_all() if isinstance(source, Sized) else reader
        except UNCONVERTIBLE as error:
            raise InputError(f"the rows are no table ({error}); give {KINDS}") from None

    def _of_rows(self, rows: Sequence[Any]) -> pa.Table:
        rows = [row if isinstance(row, Mapping) else row._asdict() for row in rows]
        names = dict.fromkeys(name for row in rows for name in row)
        columns = [(name, [row.get(name) for row in rows]) for name in names]
        return self._of_columns(columns or [("", [None] * len(rows))])

    def _of_columns(self, columns: Iterable[tuple[Any, Any]]) -> pa.Table:
        names, arrays, length = [], [], 0
        for name, cells in columns:
            if isinstance(cells, str | bytes) or not isinstance(cells, Iterable):
                raise InputError(f'"{name}" is one value, not a column; put a row in a list')
            length = len(cells) if isinstance(cells, Sized) else length
            try:
                arrays.append(_as_array(cells))
                names.append(str(name))
                self._held.add(str(name))
            except UNCONVERTIBLE as error:
                if str(name) in self._held:
                    raise InputError(f'a cell of "{name}" cannot be read: {error}') from None
                self.left_out.setdefault(str(name), str(error))
        try:
            # Without a column, a table would have no rows either.
            return pa.Table.from_arrays(arrays or [pa.nulls(length)], names or [""])
        except pa.ArrowInvalid as error:
            raise InputError(f"the columns make no table: {error}") from None


def _as_array(cells: Any) -> Any:
    kind = getattr(cells, "dtype", None)
    if isinstance(kind, pd.PeriodDtype):  # Arrow would hold their ordinals.
        return pa.array(cells.astype("string"))
    if str(kind) == "Object":  # Polars would give their addresses.
        cells = cells.to_list()
    if isinstance(cells, pd.Series) or not hasattr(cells, "__arrow_c_stream__"):
        return cells if isinstance(cells, pa.Array) else pa.array(cells, from_pandas=True)
    return pa.chunked_array(cells)


def _is_row(given: Any) -> bool:
    return isinstance(given, Mapping) or hasattr(given, "_asdict")

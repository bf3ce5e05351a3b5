"""What a run did, in few bytes: enough to tell whether another did the same, or from which item
on it did not. Times, paths, the hashes of binaries and what was remembered are left out."""

import base64
import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from riffle import calls, hdf5
from riffle.hdf5 import Array
from riffle.log import Log

MOST_MARKS = 8192
BLOCK_VALUES = 1 << 18
ANSWERS = ("matches", "query_errors")
LEFT_OUT = {("plugins", "hash"), *calls.UNREPEATABLE}
MOST_NAMED = 4


@dataclass
class Digest:
    items: int
    measured: bool  # whether costs or deadlines came from the clock
    columns: dict[str, str]  # "table/column" to a hash of its values
    answers: str  # a hash of them, whatever the order in which an item's were found
    stretch: int
    marks: str  # in Base64, two bytes for each `stretch` items: a hash of the rows about them

    def is_sound(self) -> bool:
        in_range = self.items >= 0 and 0 < self.stretch < 2**62
        return in_range and len(base64.b64decode(self.marks)) == 2 * self.mark_count

    @property
    def mark_count(self) -> int:
        return self.items // self.stretch + 1


def _mixed(words: Array) -> Array:
    """SplitMix64's step. pandas does not promise the same hashes in every version."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(words ^ (words >> np.uint64(31)))


def _word(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _words(column: Array) -> Array:
    """Eight bytes for each value, whatever its type in the file."""
    if column.dtype.kind in "OS":
        distinct, places = np.unique(column, return_inverse=True)
        return np.array([_word(hdf5.text(text)) for text in distinct], "<u8")[places]
    if column.dtype.kind == "f":
        return np.where(np.isnan(column), np.nan, column).astype("<f8").view("<u8")
    return column.astype("<i8").view("<u8")


def _row_hashes(words: Array) -> Array:
    wide = words.reshape(len(words), -1)
    return np.asarray(_mixed(wide + _mixed(np.arange(wide.shape[1], dtype="<u8"))).sum(axis=1))


def _layout(log: Log) -> tuple[dict[str, dict[str, int]], bool]:
    """Each table's repeatable columns, with their widths; and whether the clock had a say.
    After concurrent calls, only the answers are repeatable."""
    with hdf5.open_file(log.path) as file:
        tables = {
            table: {
                name: sum(column.shape[1:]) or 1
                for name, column in file[table].items()
                if not column.attrs.get("measured") and (table, name) not in LEFT_OUT
            }
            for table in hdf5.table_paths(file)
        }
    if calls.are_concurrent(log):
        counts = dict.fromkeys(["stop", *ANSWERS], 1)
        answers = {table: tables[table] for table in ANSWERS if table in tables}
        sheds_by_clock = "overload" in log.config and _is_timed(tables)
        return answers | {"windows": counts}, sheds_by_clock or log.promised_recall is not None
    return tables, _is_timed(tables)


def _is_timed(tables: dict[str, dict[str, int]]) -> bool:
    return "cost" not in tables["windows"] or "used" not in tables.get("deadlines", ["used"])


def _items_of(table: str, block: hdf5.Columns, rows: Array) -> Array | None:
    """The item that each row is about. A window's row goes with its last."""
    if "item" in block:
        return block["item"]
    if "stop" in block:
        return block["stop"] - 1
    return rows if table == "items" else None


def _stretch(log: Log) -> int:
    step = 1 if log.has("evaluations") else int(log.config["window"])
    return step * (log.items // (step * MOST_MARKS) + 1)


def digest(log: Log, like: Digest | None = None) -> Digest:
    """With `like`, of its columns and stretches only: a later Riffle may log more."""
    tables, measured = _layout(log)
    stretch = like.stretch if like else _stretch(log)
    marks = np.zeros(like.mark_count if like else log.items // stretch + 1, "<u8")
    columns: dict[str, str] = {}
    answers = hashlib.sha256()
    with log.kept_open():
        for table, widths in tables.items():
            names = sorted(n for n in widths if not like or f"{table}/{n}" in like.columns)
            hashes = {name: hashlib.sha256() for name in names}
            size, start, unordered = BLOCK_VALUES // max(widths.values()) + 1, 0, 0
            for block in log.chunks(table, names, size) if names else ():
                rows = np.arange(start, start + len(block[names[0]]))
                start += len(rows)
                contents = np.full(len(rows), _word(table), "<u8")
                for name in names:
                    words = _words(block[name])
                    hashes[name].update(words.tobytes())
                    contents = _mixed(contents ^ _row_hashes(words))
                unordered += int(contents.sum())
                if (items := _items_of(table, block, rows)) is not None:
                    places = np.clip(items // stretch, 0, len(marks) - 1)
                    np.add.at(marks, places, _mixed(contents ^ rows.astype("<u8")))
            columns |= {f"{table}/{name}": own.hexdigest()[:32] for name, own in hashes.items()}
            if table in ANSWERS:
                answers.update(f"{table} {unordered % 2**64} ".encode())
    answers.update(" ".join(columns.get(f"windows/{kind}", "") for kind in ANSWERS).encode())
    short = base64.b64encode(marks.astype("<u2").tobytes()).decode()
    return Digest(log.items, measured, columns, answers.hexdigest()[:32], stretch, short)


def _first_place(old: Digest, new: Digest) -> str:
    theirs, ours = (np.frombuffer(base64.b64decode(own.marks), "<u2") for own in (old, new))
    if not (theirs != ours).any():
        return "differs"
    first = int((theirs != ours).argmax()) * old.stretch
    last = min(first + old.stretch, old.items) - 1
    return "first differs " + (
        f"within items {first} to {last}" if last > first else f"at item {first}"
    )


def _some(names: Collection[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(list(names)[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def differences(old: Digest, new: Digest) -> Iterator[str]:
    """Clauses that say how the new run is unlike the old; none if it is the same."""
    unlike = [name for name in old.columns if new.columns.get(name) != old.columns[name]]
    if not unlike and old.items == new.items:
        return
    tables = dict.fromkeys(f"/{name.rpartition('/')[0]}" for name in unlike)
    yield _first_place(old, new)
    yield f"unlike the bundle's in {_some(unlike if len(unlike) <= MOST_NAMED else tables)}"
    if old.items != new.items:
        yield f"it has {new.items} items, not {old.items}"
    what = "answers" if "matches/item" in old.columns else "counts of matches"
    yield f"its {what} " + ("are the same" if old.answers == new.answers else "differ")
    if old.measured:
        yield "costs, deadlines or skips came from the clock, so what depends on them cannot repeat"

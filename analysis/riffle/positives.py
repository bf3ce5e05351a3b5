"""Which items of a run match a query, the shed and skipped ones too. The run cannot know, so this
comes from its workload, a trace or another run, and only from one with the same items and filters.
"""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from riffle import hdf5, origins
from riffle.errors import InputError
from riffle.hdf5 import Array
from riffle.log import Log, StrPath
from riffle.origins import Origin

Truth = Log | StrPath
REPLAYS = ("trace", "redraw")


class UnfitTruth(InputError):
    def __init__(self, truth: Path, log: Log, cause: str, remedy: str) -> None:
        super().__init__(f"{truth} cannot be the truth for {log.path}: {cause}; {remedy}")


class UnfitTruthWarning(UserWarning):
    """A truth that the caller did not choose was refused, so recall is unknown."""


RECORD = "record the run's own experiment, or repeat the run"
RUN_IN_FULL = 'run the same experiment and seed with log = "full" and overload.deadline = inf'
RUN_EXACTLY = 'run the same experiment and seed with log = "full" and promise.recall = 1'


def positives(log: Log, truth: Truth | None = None) -> Array | None:
    """For each item, shed or not, whether it matches any query; None if nothing tells.

    `truth` is a trace, or a full log in which nothing was shed. One with other items or filters
    is an InputError. Without it the workload's ground truth serves, or the trace that the run
    replayed; if that has been replaced since, there is a warning.
    """
    if truth is not None:
        return _tallied(log, truth)[0]
    if has_own_truth(log) and log.has("truth/documents"):
        return log.arrays("truth/documents", ["positive"])["positive"][: log.items].astype(bool)
    if answered_everything(log):
        return _items_in(log, "matches")
    if trace := _replayed(log):
        with warning_if_unfit():
            return _tallied(log, trace)[0]
    return None


def true_matches(log: Log, truth: Truth | None = None) -> Array | None:
    """For each query, how many of the run's items match it. `truth` is as for `positives`."""
    if truth is not None:
        return _tallied(log, truth)[1]
    if trace := _replayed(log):
        with warning_if_unfit():
            return _tallied(log, trace)[1]
    return None


def _replayed(log: Log) -> Path | None:
    workload = log.config["workload"]
    is_replay = workload["plugin"] in REPLAYS and _is_trace(Path(workload["path"]))
    return Path(workload["path"]) if is_replay else None


def _tallied(log: Log, truth: Truth) -> tuple[Array, Array]:
    """Whether each item matches any query, and each query's number of matches."""
    source = truth.path if isinstance(truth, Log) else Path(truth)
    if not isinstance(truth, Log) and _is_trace(source):
        each = _from_trace(source, log)
    else:
        each = _from_log(truth if isinstance(truth, Log) else Log(truth), log)
    positive, counts = np.asarray(False), []
    for matches in each:
        positive = positive | matches
        counts.append(matches[: log.items].sum())
    return _checked(positive, source, log), np.array(counts)


@contextmanager
def warning_if_unfit() -> Iterator[None]:
    try:
        yield
    except UnfitTruth as refusal:
        warnings.warn(str(refusal), UnfitTruthWarning, stacklevel=4)


def answered_everything(log: Log) -> bool:
    if log.has("skips") and log.rows("skips"):
        return False
    return log.has("items") and not log.arrays("items", ["status"])["status"].any()


def has_own_truth(log: Log) -> bool:
    """Ground truth is about the workload's own query, with no guard added. A trace passes that of
    `corpus` on, whatever queries were recorded."""
    if not log.has("truth/windows"):
        return False
    if log.config["workload"]["plugin"] in ("corpus", "trace"):
        is_plain = not log.has("terms") and not log.has("applicable")
        return is_plain and not log.arrays("edges", ["filter"])["filter"].any()
    guarded = any("after" in entry for entry in log.config.get("filters", {}).values())
    return "queries" not in log.config and not guarded


def log_difference(full: Origin, run: Origin) -> str:
    """Why two runs may differ in their matches; empty if they cannot."""
    other_queries = "it has other queries" if set(full.asked) != set(run.asked) else ""
    return origins.difference(full, run) or other_queries


def origin_of(log: Log) -> Origin:
    return log._read(Origin)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with hdf5.open_file(path) as file:
            yield file
    except (*hdf5.READ_ERRORS, IndexError) as error:
        raise InputError(f"{path} is damaged ({error}); copy or make it again") from None


def _is_trace(path: Path) -> bool:
    try:
        with hdf5.open_file(path) as file:
            return hdf5.text(file.attrs.get("format", "")) == "riffle-trace"
    except hdf5.READ_ERRORS:
        return False


def _items_in(log: Log, table: str) -> Array:
    listed = np.zeros(log.items, bool)
    listed[log.arrays(table, ["item"])["item"]] = True
    return listed


def _from_log(full: Log, log: Log) -> Iterator[Array]:
    """For each of the run's queries, whether each item matches it."""
    remedy = RUN_EXACTLY if "promise" in log.config else RUN_IN_FULL
    if not answered_everything(full):
        raise UnfitTruth(full.path, log, "it does not hold every item's answer", remedy)
    if cause := log_difference(origin_of(full), origin_of(log)):
        raise UnfitTruth(full.path, log, cause, remedy)
    items = full.table("matches", ["item", "query"]).groupby("query")["item"].apply(np.asarray)
    places = {query: index for index, query in enumerate(full.queries)}
    for query in log.queries:
        matches = np.zeros(full.items, bool)
        matches[items.get(places[query], [])] = True
        yield matches


def _from_trace(path: Path, log: Log) -> Iterator[Array]:
    """The same, with the log's own queries on the recorded outcomes."""
    with _opened(path) as file:
        trace = Origin(file)
    run = origin_of(log)
    workload = log.config["workload"]
    is_replay = workload["plugin"] in REPLAYS
    replayed = is_replay and run.inputs.get(workload["path"]) == _hash(path)
    if replayed:
        cause = next(origins.missing_outcomes(trace, run), "")
    elif is_replay and trace.config["workload"]["plugin"] != workload["plugin"]:
        cause = "the run read a trace with other contents"
    else:
        cause = origins.difference(trace, run)
    if cause:
        raise UnfitTruth(path, log, cause, RECORD)

    with _opened(path) as file:
        items = int(file.attrs["committed_items"])
        outcomes = file["filter_outcomes/outcome"][:items]
        applies = file["applicable/applies"][:items] != 0 if "applicable" in file else None
    rows = np.arange(items)
    if replayed and workload["plugin"] == "redraw":
        if not log.has("truth/draws"):
            cause = "the log does not say which rows were drawn"
            raise UnfitTruth(path, log, cause, 'repeat the run with log = "full"')
        rows = log.arrays("truth/draws", ["row"])["row"]
    columns = dict(zip(trace.filters, outcomes.T, strict=True))
    for index, query in enumerate(run.asked):
        matches = query.holds(columns.__getitem__)[rows] & query.applies(np.arange(len(rows)))
        yield matches if applies is None else matches & applies[rows, index]


def _hash(path: Path) -> str:
    status = path.stat()
    return _hash_as_of(path.absolute(), (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=16)
def _hash_as_of(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checked(positive: Array, source: Path, log: Log) -> Array:
    """Headers do not show a pipe's contents or a model's weights, but the answers may."""
    if len(positive) < log.items:
        cause = f"it has {len(positive)} items, and the run {log.items}"
        raise UnfitTruth(source, log, cause, "finish it, or raise its limit")
    if log.has("items"):
        matched, true = _items_in(log, "matches"), positive[: log.items]
        decided = (log.arrays("items", ["status"])["status"] == 0) & ~_items_in(log, "query_errors")
        if log.has("skips"):
            decided &= ~_items_in(log, "skips")
        wrong = np.flatnonzero((matched | decided) & (matched != true))
    elif log.has("deadlines"):
        own = log.arrays("deadlines", ["start", "stop", "positives"])
        before = np.append(0, np.cumsum(positive))
        wrong = own["start"][own["positives"] > before[own["stop"]] - before[own["start"]]]
    else:
        return positive
    if len(wrong):
        cause = (
            f"its answers differ from the run's, from item {wrong[0]}, so a filter or input does"
        )
        raise UnfitTruth(source, log, cause, "make it again with the run's filters and inputs")
    return positive

"""A run's answers as digests, and whether runs with different seeds saw one stream."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from riffle import failures
from riffle.failures import ERROR, Failures
from riffle.hdf5 import Array
from riffle.log import Log

KINDS = ("matches", "query_errors")
# With one of these tables, a strategy chooses what is answered.
CHOOSING = ("overload", "promise")
EVALUATIONS_COMPARED = slice(1 << 17)
# Less than these could agree by chance: outcomes that two runs paid for; counts of matches.
FEWEST_OUTCOMES = 30
FEWEST_COUNTS = 3


@dataclass(frozen=True)
class Answered:
    """What a complete run says of its stream."""

    log: Log
    failures: Failures
    in_error: int = 0  # answers
    by_window: bytes | None = None
    by_item: tuple[int, ...] | None = None

    @property
    def vary_by_design(self) -> bool:
        return any(table in self.log.config for table in CHOOSING)

    def digest(self, by_item: bool) -> object:
        return self.by_window, self.by_item if by_item else None


def read(log: Log) -> Answered:
    with log.kept_open():
        if not log.has("windows/query_errors"):
            return Answered(log, Failures())
        counts = log.arrays("windows", KINDS)
        return Answered(
            log,
            failures.read(log),
            int(counts["query_errors"].sum()),
            hashlib.sha256(np.stack(list(counts.values())).tobytes()).digest(),
            tuple(_hash_rows(log, kind) for kind in KINDS) if log.has("matches") else None,
        )


def _hash_rows(log: Log, table: str) -> int:
    """A sum, since an item's queries are logged in the order in which they were decided."""
    total = 0
    for chunk in log.chunks(table, ["item", "query"]):
        mixed = (chunk["item"] << 24 | chunk["query"]).astype(np.uint64)
        for _ in range(2):
            mixed *= np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        total += int(mixed.sum())
    return total % 2**64


def same_stream(setting: Sequence[Answered]) -> bool:
    """Whether these runs have several seeds, and their logs show the same items and queries."""
    by_seed = defaultdict(list)
    for run in setting:
        if run.by_window is not None:
            by_seed[run.log.seed].append(run)
    seeds = list(by_seed.values())
    return len(seeds) > 1 and all(_seeds_agree(seeds[0], other) for other in seeds[1:])


def _seeds_agree(ours: list[Answered], theirs: list[Answered]) -> bool:
    one, other = (max(runs, key=lambda run: run.by_item is not None) for runs in (ours, theirs))
    full = one.by_item is not None and other.by_item is not None
    whole = not (one.vary_by_design or (full and one.in_error + other.in_error))
    if whole and one.digest(full) != other.digest(full):
        return False
    if _problem(one.log) != _problem(other.log):
        return False
    # Equal answers alone prove nothing: a query may match no item of any seed.
    if full:
        return _outcomes_agree(one.log, other.log)
    first, second = _matches_until_shed(one.log), _matches_until_shed(other.log)
    shared = min(len(first), len(second))
    if not np.array_equal(first[:shared], second[:shared]):
        return False
    if _telling(first[:shared], whole):
        return True
    return not {_passes(run.log) for run in ours}.isdisjoint(_passes(run.log) for run in theirs)


def _telling(matches: Array, whole: bool) -> bool:
    """Whether other items would hardly give these counts again. Level ones may be by design."""
    if whole and len(matches) < FEWEST_COUNTS:
        return bool(matches.sum() >= FEWEST_OUTCOMES)
    values, steps = len(np.unique(matches)), int(np.count_nonzero(np.diff(matches)))
    return values >= FEWEST_COUNTS or steps > FEWEST_COUNTS


def _problem(log: Log) -> tuple[object, ...]:
    with log.kept_open():
        return log.items, log.filters, log.queries


def _outcomes_agree(*logs: Log) -> bool:
    cells, outcomes = [], []
    for log in logs:
        made = log.arrays("evaluations", ["item", "filter", "outcome"], EVALUATIONS_COMPARED)
        observed = made["outcome"] != ERROR
        cells.append((made["item"] * len(log.filters) + made["filter"])[observed])
        outcomes.append(made["outcome"][observed])
    _, first, second = np.intersect1d(cells[0], cells[1], assume_unique=True, return_indices=True)
    enough = len(first) >= min(FEWEST_OUTCOMES, logs[0].items)
    return enough and np.array_equal(outcomes[0][first], outcomes[1][second])


def _matches_until_shed(log: Log) -> Array:
    """For each window, as far as every query of every item was answered."""
    with log.kept_open():
        windows = log.arrays("windows", ["stop", "matches"])
        whole = 0 if "promise" in log.config else log.items
        if log.has("deadlines"):
            deadlines = log.arrays("deadlines", ["start", "shed"])
            whole = deadlines["start"][deadlines["shed"] > 0].min(initial=whole)
    return np.asarray(windows["matches"][windows["stop"] <= whole])


def _passes(log: Log) -> bytes:
    counts = log.arrays("windows", ["observations", "passes"])
    return hashlib.sha256(np.stack(list(counts.values())).tobytes()).digest()

"""The small values that hooks receive. The numbers are those of abi.h, and of the log."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple


class Outcome(IntEnum):
    """Of a filter or a query. A query is PENDING while open, and BLOCKED if it does not apply."""

    FALSE = 0
    TRUE = 1
    ERROR = 2
    PENDING = 3
    BLOCKED = 4


class Purpose(IntEnum):
    ANSWER = 0
    PROBE = 1
    CALIBRATION = 2


class SignalKind(IntEnum):
    ALL_CHANGED = 0
    CHANGED = 1
    SUSPECT = 2
    CLEARED = 3


class SelectivitySource(IntEnum):
    DEFAULT = 0
    WORKLOAD = 1
    CALIBRATION = 2
    EXPERIMENT = 3


class Evaluation(NamedTuple):
    filter: int
    outcome: Outcome
    purpose: Purpose
    cost: float  # with the features that it was the first to need
    own_cost: float  # without them

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.TRUE

    @property
    def observed(self) -> bool:
        """True or false. An error says nothing about the selectivity."""
        return self.outcome is not Outcome.ERROR


class Signal(NamedTuple):
    kind: SignalKind
    filter: int | None  # None with ALL_CHANGED
    statistic: float
    threshold: float
    value: float  # the selectivity that the sender believes in, or NaN


class Account(NamedTuple):
    """A query's account under a promise, as of the items that have ended."""

    found: int  # the matches that it has counted
    slack: float  # the misses that it can still bear; below 0, nothing is skipped
    least_chance: float  # to which a lower request is raised


class Answer(NamedTuple):
    """What an item that the shedder chose turned out to be."""

    position: int
    outcome: Outcome  # true if any query matched, else error if any ended in error, else false
    time: float  # what it took, on the deadline's clock

    @property
    def matched(self) -> bool:
        return self.outcome is Outcome.TRUE

    @property
    def observed(self) -> bool:
        return self.outcome is not Outcome.ERROR


class Leaf(NamedTuple):
    """In a query's tree. It holds if the filter's outcome is `passed`."""

    filter: int
    passed: bool


class Group(NamedTuple):
    """It holds if `need` of its parts do: all for `and`, and one for `or`."""

    need: int
    parts: "tuple[Leaf | Group, ...]"


class Column(NamedTuple):
    """Of a plugin's table in the log."""

    name: str
    description: str
    unit: str = ""
    integer: bool = False
    measured: bool = False  # a time, or anything else that differs between equal runs


NONE = -1  # no filter or position, on the host's side

_OUTCOMES, _PURPOSES = tuple(Outcome), tuple(Purpose)  # indexing is quicker than Outcome(n)


def evaluation_from(raw: tuple[int, int, int, float, float]) -> Evaluation:
    filter, outcome, purpose, cost, own_cost = raw
    return Evaluation(filter, _OUTCOMES[outcome], _PURPOSES[purpose], cost, own_cost)


def tree_from(terms: Iterator[tuple[int, int, int]]) -> Leaf | Group:
    filter, need, parts = next(terms)
    if filter != NONE:
        return Leaf(filter, bool(need))
    return Group(need, tuple([tree_from(terms) for _ in range(parts)]))

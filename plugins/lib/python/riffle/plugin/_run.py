"""The one argument of a strategy's hooks, as in the SDK's run.hpp."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from math import nan
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from riffle.plugin._records import (
    NONE,
    Account,
    Column,
    Evaluation,
    Group,
    Leaf,
    Outcome,
    Signal,
    SignalKind,
    evaluation_from,
    tree_from,
)

T = TypeVar("T")
Lists = tuple[tuple[int, ...], ...]


class Live(Generic[T]):
    """A read-only attribute that asks the host's function of the same name each time."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, run: Run, owner: type | None = None) -> T:
        value: T = self if run is None else getattr(run._host, self._name)()
        return value

    def __set__(self, run: Run, value: object) -> None:
        raise AttributeError(f"{self._name} is the host's, and cannot be assigned")


class Fixed(Live[T]):
    """The same, for what never changes in a run."""

    def __get__(self, run: Run, owner: type | None = None) -> T:
        if run is not None and self._name not in vars(run):
            vars(run)[self._name] = super().__get__(run)
        value: T = self if run is None else vars(run)[self._name]
        return value


class Field:
    """A visible column."""

    def __init__(self, host: Any, name: str) -> None:
        self._host, self._id = host, host.field(name)

    def read(self) -> Any:
        """Its value in the current item, or None. The cells of a text file are str."""
        return self._host.read(self._id)


class Table:
    """A plugin's table in the log, at /metrics/LABEL/NAME."""

    def __init__(self, host: Any, table: int) -> None:
        self._host, self._id = host, table

    def add(self, *values: float) -> None:
        """A row at the current item."""
        self._host.add_row(self._id, values)


class Run:
    """The host's books, and the few things that a strategy may do.

    Arrays are indexed by filter unless noted. They are read-only views of the host's memory, valid
    during the hook: keep a `.copy()`.
    """

    def __init__(self, host: Any) -> None:
        self._host = host

    # ---- The problem

    label: Fixed[str] = Fixed()
    window: Fixed[int] = Fixed()  # the experiment's, in items
    in_flight: Fixed[int] = Fixed()  # the most items that are at work at once
    filter_names: Fixed[tuple[str, ...]] = Fixed()
    query_names: Fixed[tuple[str, ...]] = Fixed()
    feature_names: Fixed[tuple[str, ...]] = Fixed()
    column_names: Fixed[tuple[str, ...]] = Fixed()  # the visible ones
    queries_of: Fixed[Lists] = Fixed()
    filters_of: Fixed[Lists] = Fixed()  # by query; as written, each guard before what it guards
    guards_of: Fixed[Lists] = Fixed()
    features_of: Fixed[Lists] = Fixed()
    has_formulas: Fixed[bool] = Fixed()  # some query is more than a conjunction

    def terms_of(self, query: int) -> Leaf | Group:
        return tree_from(iter(self._host.terms_of(query)))

    @property
    def filter_count(self) -> int:
        return len(self.filter_names)

    @property
    def query_count(self) -> int:
        return len(self.query_names)

    @property
    def feature_count(self) -> int:
        return len(self.feature_cost)

    @functools.cached_property
    def random(self) -> np.random.Generator:
        """This plugin's own stream. Draw from nothing else, and runs repeat."""
        return np.random.default_rng(self._host.seed())

    def field(self, name: str) -> Field:
        """Look a visible column up once, before the first item."""
        return Field(self._host, name)

    # ---- The estimates

    selectivity: Live[NDArray[np.float64]] = Live()
    own_cost: Live[NDArray[np.float64]] = Live()  # without the features'
    feature_cost: Live[NDArray[np.float64]] = Live()  # by feature
    cost_is_stated: Live[NDArray[np.bool_]] = Live()
    feature_cost_is_stated: Live[NDArray[np.bool_]] = Live()  # by feature
    costs_are_measured: Live[bool] = Live()  # some cost so far was a time, in seconds
    selectivity_source: Live[NDArray[np.uint8]] = Live()  # SelectivitySource
    calibration_items: Live[int] = Live()
    estimates_version: Live[int] = Live()  # rises whenever an estimate is revised
    updating: Live[bool] = Live()  # the updater is collecting samples

    @property
    def cost(self) -> NDArray[np.float64]:
        """What each filter would still cost for this item: its own and its unpaid features'."""
        if not self.feature_count:
            return self.own_cost
        costs = np.array(self._host.costs())
        costs.flags.writeable = False
        return costs

    # ---- The current item and its residual graph

    item: Live[int] = Live()  # its index in the stream
    slot: Live[int] = Live()  # a number below in_flight that no other item in flight has
    items_seen: Live[int] = Live()  # those that have ended, calibration aside
    item_cost: Live[float] = Live()
    outcome: Live[NDArray[np.uint8]] = Live()  # Outcome
    answer: Live[NDArray[np.uint8]] = Live()  # Outcome, by query
    open_queries: Live[NDArray[np.int32]] = Live()  # E^T of a pending filter
    open_edges: Live[NDArray[np.int32]] = Live()  # E^F of a pending filter
    unmet_guards: Live[NDArray[np.int32]] = Live()  # of a pending filter
    pending_filters: Live[NDArray[np.int32]] = Live()  # by open query
    feature_paid: Live[NDArray[np.bool_]] = Live()  # by feature
    feature_payment: Live[NDArray[np.float64]] = Live()  # what each paid feature cost

    @property
    def pending(self) -> NDArray[np.intp]:
        """The filters that may be probed, ascending."""
        return np.flatnonzero(self.outcome == int(Outcome.PENDING))

    @property
    def ready(self) -> NDArray[np.intp]:
        """The filters that may be picked, ascending: pending, in an open query, guards true."""
        pending = self.outcome == int(Outcome.PENDING)
        return np.flatnonzero(pending & (self.open_queries > 0) & (self.unmet_guards == 0))

    def remainder(self, query: int) -> Leaf | Group | None:
        """The terms that can still change the query; None unless it is open."""
        terms = self._host.remainder(query)
        return tree_from(iter(terms)) if terms else None

    def answer_if(self, query: int, filter: int, passed: bool) -> Outcome:
        """An open query's answer if a pending filter fell so. PENDING if it would stay open."""
        return Outcome(self._host.answer_if(query, filter, bool(passed)))

    @property
    def evaluations(self) -> list[Evaluation]:
        """So far, in the order made."""
        return [evaluation_from(raw) for raw in self._host.evaluations()]

    @property
    def signals(self) -> list[Signal]:
        """Raised so far during this item, shadows' aside."""
        return [
            Signal(SignalKind(kind), None if filter == NONE else filter, *evidence)
            for kind, filter, *evidence in self._host.signals()
        ]

    # ---- Signals, decisions and metrics

    def signal(
        self,
        kind: SignalKind,
        filter: int | None = None,
        statistic: float = nan,
        threshold: float = nan,
        value: float = nan,
    ) -> None:
        """`value` is the selectivity that the sender now believes in."""
        self._host.signal(kind, _or_none(filter), statistic, threshold, value)

    def decide(
        self,
        kind: str,
        filter: int | None = None,
        statistic: float = nan,
        threshold: float = nan,
        value: float = nan,
    ) -> None:
        """Logs a decision of the plugin's own kind, such as "reorder"."""
        self._host.decide(kind, _or_none(filter), statistic, threshold, value)

    def test(self, statistic: float, threshold: float, filter: int | None = None) -> bool:
        """Logs one test, whether it alarms or not, and returns whether it exceeds the threshold."""
        return bool(self._host.test(statistic, threshold, _or_none(filter)))

    def metric(self, name: str, value: float) -> None:
        """Logs a named number at this item, in a full log. For anything more, use table()."""
        self._host.metric(name, value)

    def table(
        self, name: str, description: str, columns: Sequence[Column], detail: bool = False
    ) -> Table:
        """With `detail` it grows with every item, so log = "windows" leaves it out."""
        return Table(self._host, self._host.table(name, description, columns, bool(detail)))

    def warn(self, message: str) -> None:
        self._host.warn(message)

    def reads_file(self, path: str | os.PathLike[str]) -> None:
        """In check(): declares an input that no Path parameter names, so that it is hashed."""
        self._host.reads_file(os.fspath(path))

    # ---- For the updater alone

    def set_selectivity(self, filter: int, value: float) -> None:
        """Revises an estimate, as a logged decision."""
        self._host.set_selectivity(filter, value)

    def set_cost(self, filter: int, value: float) -> None:
        self._host.set_cost(filter, value)

    def track_selectivity(self, filter: int, value: float) -> None:
        """Revises an estimate that moves with every outcome. Only /windows shows it."""
        self._host.track_selectivity(filter, value)

    def track_cost(self, filter: int, value: float) -> None:
        self._host.track_cost(filter, value)

    def track_feature_cost(self, feature: int, value: float) -> None:
        self._host.track_feature_cost(feature, value)

    def set_updating(self, updating: bool) -> None:
        self._host.set_updating(bool(updating))

    # ---- For a gate alone

    promised_recall: Fixed[float] = Fixed()
    promised_confidence: Fixed[float] = Fixed()
    is_pooled: Fixed[bool] = Fixed()  # all queries share one account

    def account(self, query: int) -> Account:
        return Account(*self._host.account(query))

    def granted(self, query: int) -> float:
        """In item_ends: the chance with which the query was answered."""
        return float(self._host.granted(query))

    # ---- For a declared oracle alone

    knows_truth: Live[bool] = Live()

    def true_selectivity(self, filter: int) -> float:
        """At this item; NaN where the workload does not know."""
        return float(self._host.true_selectivity(filter))

    def peek(self, filter: int) -> tuple[Outcome, float]:
        """The outcome and own cost that evaluating the filter would give, for free."""
        outcome, own_cost = self._host.peek(filter)
        return Outcome(outcome), own_cost


def _or_none(filter: int | None) -> int:
    return NONE if filter is None else filter

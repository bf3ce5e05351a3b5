"""A plugin of each role. Together they use every hook, and log all that a hook can read."""

from pathlib import Path

import numpy as np
from riffle.plugin import (
    Answer,
    BadInput,
    Column,
    Evaluation,
    Monitor,
    Orderer,
    Outcome,
    Purpose,
    Run,
    SelectivitySource,
    Shedder,
    SignalKind,
    Updater,
    Window,
    param,
    required,
)

NUMBERS = """window filter_count query_count feature_count selectivity own_cost feature_cost cost
    cost_is_stated feature_cost_is_stated costs_are_measured selectivity_source calibration_items
    updating item items_seen item_cost outcome answer feature_paid pending ready knows_truth"""
NAMES = "filter_names query_names feature_names column_names"
LISTS = "queries_of filters_of guards_of features_of"
OF_A_WINDOW = """index first_item size answered has_text deadline time_used time_left on_wall_clock
    finishes_plan is_warmup"""


def note(run, name, values):
    """One number that depends on every value and on its place."""
    values = np.ravel(values).astype(float)
    run.metric(name, float(np.sum(values * np.arange(1, len(values) + 1))))


class Reader(Orderer):
    """Logs the books at each pick."""

    name = "reader"
    citation = "Nobody, 2000"
    oracle = True

    floor: float = param(0.01, "A real", above=0, below=1)
    every: int = required("An integer", at_least=1, at_most=100)
    probes: bool = param(False, "A switch")
    rule: str = param("cheap", "A choice", one_of=["cheap", "dear"])
    file: Path | None = param(None, "A path")
    weights: list[float] = param([1.0], "A list")
    span: tuple[int, int] = param((0, 9), "A range")

    def check(self, run: Run) -> None:
        if self.span[0] > self.every:
            raise BadInput("the span starts too late", "span")
        run.reads_file(self.file.with_name("texts.csv"))
        self.road = run.field("road")

    def start(self, run: Run) -> None:
        run.warn("starting")
        note(run, "parameters", [self.floor, self.every, *self.weights, *self.span])
        note(run, "label", list(run.label.encode()))
        for name in NAMES.split():
            note(run, name, list(" ".join(getattr(run, name)).encode()))
        for name in LISTS.split():
            note(run, name, [index for row in getattr(run, name) for index in (*row, -1)])
        note(run, "calibrated", run.selectivity_source == SelectivitySource.CALIBRATION)
        note(run, "random", run.random.bit_generator.random_raw() % 1000)

    def item_begins(self, run: Run) -> None:
        note(run, "road", len(self.road.read()))
        note(run, "peek", run.peek(0))
        note(run, "true_selectivity", run.true_selectivity(0))

    def pick(self, run: Run):
        for name in NUMBERS.split():
            note(run, name, getattr(run, name))
        for name in ["open_queries", "open_edges", "unmet_guards"]:
            note(run, name, getattr(run, name)[run.pending])
        note(run, "pending_filters", run.pending_filters[run.answer == Outcome.PENDING])
        note(run, "feature_payment", run.feature_payment[run.feature_paid])
        costs = run.cost[run.ready]
        return run.ready[np.argmax(costs) if self.rule == "dear" else np.argmin(costs)]

    def outcome_arrives(self, run: Run, evaluation: Evaluation) -> None:
        filter, outcome, purpose, cost, own_cost = evaluation
        note(run, "evaluation", [filter, outcome, purpose, cost, own_cost, evaluation.passed])

    def probe(self, run: Run):
        wanted = self.probes and run.item % self.every == 0 and len(run.pending)
        return run.pending[0] if wanted else None

    def finish(self, run: Run) -> None:
        run.decide("finished", None, 1, 2, run.items_seen)


class Alarm(Monitor):
    """Raises each kind of signal in turn."""

    def start(self, run: Run) -> None:
        columns = [Column("probes", "Probes", "", True), Column("cost", "Cost", unit="cost")]
        self.table = run.table("items", "Each item", columns, detail=True)

    def item_ends(self, run: Run) -> None:
        self.table.add(sum(e.purpose is Purpose.PROBE for e in run.evaluations), run.item_cost)
        if run.test(run.item_cost, 12, filter=1):
            kind = list(SignalKind)[run.item % 4]
            filter = None if kind is SignalKind.ALL_CHANGED else 1
            run.signal(kind, filter, statistic=run.item_cost, threshold=12, value=0.25)


class Believer(Updater):
    """Makes each kind of revision."""

    def pick(self, run: Run):
        return run.ready[-1] if run.updating else None

    def probe(self, run: Run):
        return run.pending[-1] if run.updating and len(run.pending) else None

    def item_ends(self, run: Run) -> None:
        version = run.estimates_version
        run.set_updating(any(signal.filter is None for signal in run.signals))
        for signal in run.signals:
            if signal.kind is SignalKind.CHANGED:
                run.set_selectivity(signal.filter, signal.value)
                run.set_cost(signal.filter, signal.statistic - signal.threshold)
                note(run, "revised", run.estimates_version > version)
        for evaluation in run.evaluations:
            if evaluation.observed and evaluation.filter == 0:
                run.track_selectivity(0, 0.75 * run.selectivity[0] + 0.25 * evaluation.passed)
                run.track_cost(0, evaluation.own_cost + run.item % 3)
        run.track_feature_cost(0, 1 + run.item % 7)


class Longest(Shedder):
    """The longest texts first, until the time is nearly used."""

    def check(self, window: Window) -> None:
        window.require_text()
        self.road = window.field("road")

    def start(self, window: Window) -> None:
        self.found = 0

    def window_begins(self, window: Window) -> None:
        def length(position):
            return len(window.text(position)) + len(window.read(position, self.road))

        self.left = sorted(range(window.size), key=length)
        window.plan(window.size / 2, time=100)

    def next(self, window: Window):
        for name in OF_A_WINDOW.split():
            note(window, name, getattr(window, name))
        return self.left.pop() if window.time_left > 20 else None

    def item_ends(self, window: Window, answer: Answer) -> None:
        note(window, "item", [answer.position, answer.outcome, answer.time, answer.observed])
        self.found += answer.matched

    def window_ends(self, window: Window) -> None:
        window.estimate_recall(0.5, low=0.25, high=0.75)

    def finish(self, window: Window) -> None:
        window.decide("found", value=self.found)

"""The classes that a plugin derives from. The first line of its docstring is its summary."""

from abc import ABC, abstractmethod
from typing import ClassVar, SupportsIndex

from riffle.plugin._records import Answer, Evaluation
from riffle.plugin._run import Run
from riffle.plugin._window import Window


class Plugin(ABC):  # noqa: B024 (each role adds the abstract hooks)
    """It is made without arguments, and its parameters are set before __init__ runs."""

    name: ClassVar[str] = ""  # by default its file's
    citation: ClassVar[str] = ""
    oracle: ClassVar[bool] = (
        False  # may see true selectivities and unpaid outcomes; runs are marked
    )
    # It can pick while several items are in flight: what it keeps of an item is under run.slot, or
    # is read anew in item_resumes. For a shedder: it can choose before earlier answers are in.
    interleaves: ClassVar[bool] = False


class Strategy(Plugin):
    """The hooks that orderers, monitors, updaters and gates share."""

    def check(self, run: Run) -> None:
        """Before any work. Raise BadInput here to refuse the problem or a mix of parameters."""

    def start(self, run: Run) -> None:
        """Before the first item, with the starting estimates in place."""

    def item_begins(self, run: Run) -> None:
        """Before the item's first evaluation."""

    def item_resumes(self, run: Run) -> None:
        """If it interleaves: the hooks that follow are for an item that had been set aside."""

    def outcome_arrives(self, run: Run, evaluation: Evaluation) -> None:
        """After each evaluation, whoever chose it."""

    def item_ends(self, run: Run) -> None:
        """After the answer and the probes. Items end in the order in which they began."""

    def finish(self, run: Run) -> None:
        """After the last item."""


class Orderer(Strategy):
    """Which filter next, given the residual graph and the estimates?"""

    @abstractmethod
    def pick(self, run: Run) -> SupportsIndex:
        """One of run.ready, which is never empty here."""

    def probe(self, run: Run) -> SupportsIndex | None:
        """Once the item is answered: a pending filter to evaluate anyway, or None to stop."""
        return None


class Monitor(Strategy):
    """Has something changed?"""

    @abstractmethod
    def item_ends(self, run: Run) -> None:
        """Read run.evaluations, log each test with run.test(), and raise run.signal()."""


class Updater(Strategy):
    """What are the selectivities now, and what is worth paying to learn?"""

    @abstractmethod
    def item_ends(self, run: Run) -> None:
        """Read run.evaluations and run.signals, and revise the estimates. Give every kind of
        signal a meaning, so that the updater works with any monitor."""

    def pick(self, run: Run) -> SupportsIndex | None:
        """A ready filter to evaluate in place of the orderer's choice, or None to leave it."""
        return None

    def probe(self, run: Run) -> SupportsIndex | None:
        """After the orderer's probes: a pending filter to evaluate anyway, or None to stop."""
        return None


class Gate(Strategy):
    """Under a promise of recall, which queries are worth answering for this item?"""

    @abstractmethod
    def chance(self, run: Run, query: int) -> float:
        """From 0 to 1, with which the open query should be answered. The host raises it as far as
        the promise needs. In item_ends, a query that was left unknown is BLOCKED."""


class Shedder(Plugin):
    """When a window cannot be finished in time, which items, in which order?"""

    def check(self, window: Window) -> None:
        """Before any work. Look up fields here, and raise BadInput to refuse the problem."""

    def start(self, window: Window) -> None:
        """Slow set-up, before the first window and outside its time."""

    def window_begins(self, window: Window) -> None:
        """Its items can be read now."""

    @abstractmethod
    def next(self, window: Window) -> SupportsIndex | None:
        """A position that is not answered yet, or None to shed the rest. It is called only while
        there is such a position, and time."""

    def item_ends(self, window: Window, answer: Answer) -> None:
        """After each answered item. The window still has its evaluations, answers and signals."""

    def window_ends(self, window: Window) -> None:
        """On the wall clock this too counts against the deadline."""

    def finish(self, window: Window) -> None:
        """After the last window."""

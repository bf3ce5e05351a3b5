"""The one argument of a shedder's hooks, as in the SDK's shedder.hpp."""

from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray
from riffle.plugin._run import Field, Live, Run


class Window(Run):
    """A Run, and the current window under [overload]. Its items are at positions 0 to size - 1."""

    # ---- The items

    index: Live[int] = Live()  # its row in /deadlines
    first_item: Live[int] = Live()  # the stream's index of position 0
    size: Live[int] = Live()  # may be 0
    answered: Live[NDArray[np.bool_]] = Live()  # by position
    has_text: Live[bool] = Live()

    def read(self, position: int, field: Field) -> Any:
        """A visible column, found with field()."""
        return self._host.read_at(position, field._id)

    def text(self, position: int) -> str:
        """The column overload.text; empty where a value is missing."""
        return str(self._host.text(position))

    def require_text(self) -> None:
        """For check(), in a shedder that calls text()."""
        self._host.require_text()

    # ---- The time

    deadline: Live[float] = Live()  # from the window's start; may be infinite
    time_used: Live[float] = Live()
    on_wall_clock: Live[bool] = Live()  # seconds, the shedder's own included; otherwise costs
    finishes_plan: Live[bool] = Live()  # the host goes on after the deadline
    is_warmup: Live[bool] = Live()  # the host answers every item, and does not call next()

    @property
    def time_left(self) -> float:
        return self.deadline - self.time_used

    # ---- For the log. /deadlines keeps the last call of each window.

    def plan(self, items: float, time: float = nan) -> None:
        """How many items the shedder means to choose in all, and how long that should take."""
        self._host.plan(items, time)

    def estimate_recall(self, recall: float, low: float = nan, high: float = nan) -> None:
        """The share of this window's positives that it believes were found, with a 95% interval."""
        self._host.estimate_recall(recall, low, high)

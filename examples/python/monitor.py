from collections import deque
from statistics import fmean

from riffle.plugin import Monitor, Run, SignalKind, param


class CostShift(Monitor):
    """Alarms when the mean cost of an item leaves what it was in the first window."""

    tolerance: float = param(0.2, "The change that alarms, as a share of the old mean", above=0)

    def start(self, run: Run) -> None:
        self.costs: deque[float] = deque(maxlen=run.window)
        self.usual: float | None = None

    def item_ends(self, run: Run) -> None:
        if run.updating:  # the updater's samples cost more than usual
            return
        self.costs.append(run.item_cost)
        if len(self.costs) < run.window:
            return
        mean = fmean(self.costs)
        if self.usual is None:
            self.usual = mean
        change, allowed = abs(mean - self.usual), self.tolerance * self.usual
        if run.test(change, allowed):
            run.signal(SignalKind.ALL_CHANGED, statistic=change, threshold=allowed)
            self.start(run)

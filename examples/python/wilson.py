"""A port of plugins/monitors/wilson.cpp, which makes the same decisions.

A filter has changed when its known selectivity lies outside the confidence interval of its
outcomes in the window.
"""

from collections import deque
from math import sqrt

from riffle.plugin import Evaluation, Monitor, Run, SignalKind, param


def wilson_interval(s: float, n: int, z: float) -> tuple[float, float]:
    centre = s + z * z / (2 * n)
    radius = z * sqrt(s * (1 - s) / n + z * z / (4 * n * n))
    scale = 1 + z * z / n
    # Rounding must not put a rate of 0 or 1 outside its own interval.
    return min(max((centre - radius) / scale, 0), s), min(max((centre + radius) / scale, s), 1)


def normal_interval(s: float, n: int, z: float) -> tuple[float, float]:
    radius = z * sqrt(s * (1 - s) / n)
    return max(s - radius, 0), min(s + radius, 1)


INTERVALS = {"wilson": wilson_interval, "normal": normal_interval}


class Wilson(Monitor):
    """Tests each often seen filter's selectivity against a confidence interval."""

    citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, sections 5.1 and 5.3"

    window: int | None = param(
        None, "Items in the sliding window; by default the experiment's", at_least=1
    )
    z: float = param(1.96, "The normal quantile; 1.96 gives 95% confidence", above=0)
    min_observations: int = param(30, "The fewest in the window for a test", at_least=1)
    interval: str = param("wilson", "The confidence interval", one_of=list(INTERVALS))
    follow_updater: bool = param(
        False, "Also take each estimate that the updater revises as the known selectivity"
    )
    empty_on_alarm: bool = param(False, "Forget a filter's outcomes after its alarm")

    def start(self, run: Run) -> None:
        self.length = self.window or run.window
        self.items: deque[dict[int, Evaluation]] = deque()
        self.passes = [0] * run.filter_count
        self.observations = [0] * run.filter_count
        self.known: list[float] = run.selectivity.tolist()
        self.last_estimate = self.known.copy()
        if self.length < self.min_observations:
            run.warn(
                f"a window of {self.length} never holds {self.min_observations} observations, so "
                'nothing is tested; raise "window" or lower "min_observations"'
            )

    def item_ends(self, run: Run) -> None:
        was_full = len(self.items) == self.length
        oldest = self.items.popleft() if was_full else {}
        newest = {each.filter: each for each in run.evaluations if each.observed}
        self.items.append(newest)
        for item, sign in ((oldest, -1), (newest, 1)):
            for filter, evaluation in item.items():
                self.passes[filter] += sign * evaluation.passed
                self.observations[filter] += sign

        if was_full:
            for filter in sorted(oldest | newest):
                self.verify(run, filter)
        elif len(self.items) == self.length:  # section 5.3: the initialisation ends
            for filter in range(run.filter_count):
                self.verify(run, filter)

    def verify(self, run: Run, filter: int) -> None:
        n = self.observations[filter]
        if n < self.min_observations:
            return
        if self.follow_updater and run.selectivity[filter] != self.last_estimate[filter]:
            self.known[filter] = self.last_estimate[filter] = run.selectivity[filter]

        known, rate = self.known[filter], self.passes[filter] / n  # equation 4
        low, high = INTERVALS[self.interval](rate, n, self.z)
        gap = abs(known - rate)
        allowed = rate - low if known < rate else high - rate
        if not run.test(gap, allowed, filter):
            return

        run.signal(SignalKind.CHANGED, filter, gap, allowed, rate)
        self.known[filter] = rate  # whether or not an updater listens, as a shadow must
        if self.empty_on_alarm:
            self.passes[filter] = self.observations[filter] = 0
            for item in self.items:
                item.pop(filter, None)

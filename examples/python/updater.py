import numpy as np
from riffle.plugin import Run, SignalKind, Updater, param


class MovingAverage(Updater):
    """Averages each filter's recent outcomes, and forgets faster after a signal."""

    memory: int = param(100, "How many outcomes an estimate is worth at most", at_least=1)

    def start(self, run: Run) -> None:
        self.weight = np.ones(run.filter_count)  # how many each is worth now

    def item_ends(self, run: Run) -> None:
        for signal in run.signals:
            if signal.kind is SignalKind.ALL_CHANGED:
                self.weight[:] = 1
            elif signal.kind is not SignalKind.CLEARED:  # changed, or suspect
                self.weight[signal.filter] = 1
        for evaluation in run.evaluations:
            if evaluation.observed:
                f = evaluation.filter
                self.weight[f] = min(self.weight[f] + 1, self.memory)
                old = run.selectivity[f]
                run.track_selectivity(f, old + (evaluation.passed - old) / self.weight[f])

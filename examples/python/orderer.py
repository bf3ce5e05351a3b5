import numpy as np
from riffle.plugin import Orderer, Run, param


class MostSettled(Orderer):
    """Picks the filter that is expected to settle the most open queries for its cost."""

    interleaves = True  # It keeps nothing of an item, so many may be in flight.
    floor: float = param(0.01, "The least chance of false that it assumes", above=0, at_most=1)

    def pick(self, run: Run) -> int:
        ready = run.ready
        chance_of_false = np.maximum(1 - run.selectivity[ready], self.floor)
        settled = chance_of_false * run.open_queries[ready]
        return int(ready[np.argmin(run.cost[ready] / settled)])

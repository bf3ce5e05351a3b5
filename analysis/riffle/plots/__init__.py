"""Figures for a paper. Each function returns a matplotlib Figure; `riffle.save` writes it."""

from riffle.plots.of_batch import against_baseline, by_seed, mean_cost_over_time, sweep
from riffle.plots.of_monitors import tradeoff
from riffle.plots.of_run import cost_over_time, estimates, metric, monitor_tests, order_map

__all__ = [
    "against_baseline",
    "by_seed",
    "cost_over_time",
    "estimates",
    "mean_cost_over_time",
    "metric",
    "monitor_tests",
    "order_map",
    "sweep",
    "tradeoff",
]

"""What the strategy believed, against what was so."""

from collections.abc import Iterator

from riffle import plots
from riffle.log import Log
from riffle.plots.of_run import SHOWN_FILTERS
from riffle.report.blocks import Block, Options, Plot

TITLE = "Estimates"
ORDER = 50


def of_run(log: Log, options: Options) -> Iterator[Block]:
    if not log.filters or len(log.arrays("windows", ["stop"])["stop"]) == 0:
        return
    caption = "Estimated selectivities at the end of each window, against "
    if log.has("truth/selectivity"):
        caption += "the truth, for the most observed filters; those that change come first."
    else:
        caption += "the share of true outcomes that the run saw, for the most observed filters."
    if len(log.filters) > SHOWN_FILTERS:
        caption += f" These are {SHOWN_FILTERS} of {len(log.filters):,} filters."
    yield Plot("estimates", plots.estimates(log), caption)

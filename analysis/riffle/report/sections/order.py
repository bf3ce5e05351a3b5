"""The heat map of evaluation order."""

from collections.abc import Iterator

from riffle import plots
from riffle.log import Log
from riffle.plots import of_run as run_plots
from riffle.report.blocks import Block, Options, Plot, Text

TITLE = "Evaluation order"
ORDER = 60


def of_run(log: Log, options: Options) -> Iterator[Block]:
    if not log.has("evaluations"):
        yield Text('The order and the monitors\' tests are logged only with log = "full".')
    elif log.rows("evaluations") and log.items:
        caption = (
            "Each filter's place in the order that answered an item; white where it did not run. "
            "Probes and filters that never answered are left out."
        )
        if log.items > run_plots.BINS:
            caption += f" The columns are up to {run_plots.BINS} evenly spaced items."
        if len(log.filters) > run_plots.MAP_FILTERS:
            caption += f" The rows are at most the {run_plots.MAP_FILTERS} most used filters."
        yield Plot("order", plots.order_map(log), caption)

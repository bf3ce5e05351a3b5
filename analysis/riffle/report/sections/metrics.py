"""Whatever tables the plugins logged."""

from collections.abc import Iterator

import pandas as pd

from riffle import plots
from riffle.log import Log
from riffle.plots import of_run as run_plots
from riffle.report import cells
from riffle.report.blocks import Block, Options, Plot, Table

TITLE = "Plugins' metrics"
ORDER = 70


def of_run(log: Log, options: Options) -> Iterator[Block]:
    for table in log.tables("metrics"):
        if run_plots.is_test_table(log, table) or not (rows := log.rows(table)):
            continue
        name = table.removeprefix("metrics/")
        described = log.describe(table).drop("item", errors="ignore")
        last = log.arrays(table, list(described.index), slice(-1, None))
        shown = described[["description", "unit"]].reset_index().rename(columns=str.capitalize)
        shown["Last value"] = pd.Series(
            [values[0] if values.shape == (1,) else None for values in last.values()], dtype=object
        )
        yield Table(name, shown, f"The columns of {name}, which has {cells.counted(rows, 'row')}.")
        if rows > 1 and (columns := len(run_plots.metric_columns(log, table))):
            thinned = ", in evenly spaced rows" * (rows > run_plots.METRIC_ROWS)
            cut = cells.first_of(run_plots.METRIC_COLUMNS, columns, "columns")
            yield Plot(name, plots.metric(log, table), f"{name} over the stream{thinned}.{cut}")

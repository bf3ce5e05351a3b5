"""The runs that a user opens: a RunSet, and the report that is built on one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from riffle.log import Log, StrPath
from riffle.run_set import GROUND_TRUTH, RunSet
from riffle.sources import find_logs

__all__ = ["GROUND_TRUTH", "Runs", "open_runs"]


class Runs(RunSet):
    """Many runs. RunSet describes their tables and statistics."""

    def report(self, path: StrPath, **options: Any) -> Path:
        """Writes what `riffle report` does. The options are those of report.blocks.Options."""
        from riffle.report.blocks import Options  # here, as matplotlib takes a while to load
        from riffle.report.page import write_report

        return write_report(self, Path(path), Options(**options))


def open_runs(
    *sources: StrPath | Log | Iterable[StrPath | Log], skip_unreadable: bool = False
) -> Runs:
    """Opens logs, lists of logs, folders of logs and the folders of batches."""
    flat: list[StrPath | Log] = []
    for source in sources:
        if isinstance(source, str) or not isinstance(source, Iterable):
            flat.append(source)
        else:
            flat.extend(source)
    found = find_logs(flat, skip_unreadable=skip_unreadable)
    return Runs(found.logs, found.problems)

"""Answers queries over frames and streams, and reads the logs of runs.

See docs/notebook.md and docs/analysis.md.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from riffle import calls, costs, detection, export, overload, plots, promise, stats
    from riffle._in_process.answering import answer, stream
    from riffle._in_process.arguments import Filter
    from riffle._in_process.results import Answer, Result
    from riffle.difference.contents import first_difference
    from riffle.difference.gap import diff
    from riffle.errors import InputError, RunError
    from riffle.explanation import explain
    from riffle.export import save
    from riffle.installation import prefix
    from riffle.launch import batch, run
    from riffle.log import Log, open_log
    from riffle.runs import Runs, open_runs

__all__ = [
    "Answer",
    "Filter",
    "InputError",
    "Log",
    "Result",
    "RunError",
    "Runs",
    "answer",
    "batch",
    "calls",
    "costs",
    "detection",
    "diff",
    "explain",
    "export",
    "first_difference",
    "open_log",
    "open_runs",
    "overload",
    "plots",
    "prefix",
    "promise",
    "run",
    "save",
    "stats",
    "stream",
]

# Loaded on first use: cluster workers and plugins import this package too, and need no pandas.
_HOMES = {
    "answer": "_in_process.answering",
    "stream": "_in_process.answering",
    "Filter": "_in_process.arguments",
    "Answer": "_in_process.results",
    "Result": "_in_process.results",
    "prefix": "installation",
    "first_difference": "difference.contents",
    "diff": "difference.gap",
    "explain": "explanation",
    "InputError": "errors",
    "RunError": "errors",
    "save": "export",
    "batch": "launch",
    "run": "launch",
    "Log": "log",
    "open_log": "log",
    "Runs": "runs",
    "open_runs": "runs",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _HOMES:
            return getattr(import_module(f"riffle.{_HOMES[name]}"), name)
        if name in __all__:
            return import_module(f"riffle.{name}")
        raise AttributeError(f"module 'riffle' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

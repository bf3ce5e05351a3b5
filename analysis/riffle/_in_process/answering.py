"""Queries over rows that are in memory. docs/notebook.md has the details."""

import math
import sys
import time
from collections.abc import Generator, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riffle._in_process.arguments import Entries
from riffle._in_process.results import Answer, Result
from riffle._in_process.rows import Rows
from riffle._in_process.session import ERROR, MATCH, UNKNOWN, Session
from riffle.errors import InputError
from riffle.log import StrPath

Queries = Mapping[str, str | Sequence[str] | Mapping[str, Any]]
KINDS = (MATCH, ERROR, UNKNOWN)
SECONDS_BEFORE_A_BAR = 2


def answer(
    frame: Any,
    filters: Entries,
    queries: Queries,
    *,
    output: StrPath | None = None,
    force: bool = False,
    progress: bool | None = None,
    plugin_path: StrPath | Sequence[StrPath] = (),
    **keys: Any,
) -> Result:
    """Answers every query for every row of a pandas, Polars or Arrow frame, or a list of dicts.

    A filter is an expression, a riffle.Filter, or a function whose parameters name columns. A query
    is a list of filters that must all hold, or a formula. `output` is a log to write, which `force`
    may replace. Any other key of an experiment is a keyword, such as `strategy` or `promise`.
    """
    names, rows = _names_of(queries), Rows(frame)
    rows.forget_rows()
    answers = bytearray()
    end: Mapping[str, Any] = {"complete": True, "cost": 0, "summary": "There were no rows."}
    if not rows.is_empty():
        with Session(rows) as session:
            session.open(
                {**keys, "filters": filters, "queries": queries}, output, force, plugin_path
            )
            stages = session.stages(by_item=False)
            total = min(filter(None, [rows.length, keys.get("limit")]), default=None)
            for stage in _with_progress(stages, len(names), total, progress):
                answers += stage
            end = session.end
    elif output is not None:
        raise InputError("there is no row, and so no column for a log; give an empty frame")
    table = np.frombuffer(answers, np.uint8).reshape(-1, len(names))
    index = None if rows.index is None else rows.index[: len(table)]
    matches, errors, unknown = (pd.DataFrame(table == kind, index, names) for kind in KINDS)
    cost = end["cost"] / len(table) if len(table) else math.nan
    place = None if output is None else Path(output).expanduser().absolute()
    return Result(matches, errors, unknown, cost, end["complete"], end["summary"].rstrip(), place)


def stream(
    rows: Iterable[Any],
    filters: Entries,
    queries: Queries,
    *,
    output: StrPath | None = None,
    force: bool = False,
    plugin_path: StrPath | Sequence[StrPath] = (),
    **keys: Any,
) -> Generator[Answer, None, None]:
    """As `answer`, for any iterable of dicts or frames, also an endless one. It gives each item's
    answer, in order, and takes no more rows ahead than `in_flight` allows."""
    keys |= {"filters": filters, "queries": queries}
    return _answers(Rows(rows), _names_of(queries), keys, output, force, plugin_path)


def _answers(source: Rows, names: list[str], *settings: Any) -> Generator[Answer, None, None]:
    if source.is_empty():
        return
    with Session(source) as session:
        session.open(*settings)
        item = 0
        for stage in session.stages(by_item=True):
            for start in range(0, len(stage), len(names)):
                by_kind: tuple[list[str], ...] = ([], [], [], [])
                for name, kind in zip(names, stage[start : start + len(names)], strict=True):
                    by_kind[kind].append(name)
                yield Answer(
                    item, by_kind[MATCH], by_kind[ERROR], by_kind[UNKNOWN], source.take_oldest()
                )
                item += 1


def _names_of(queries: Queries) -> list[str]:
    if not isinstance(queries, Mapping) or not queries:
        raise InputError('queries must be a dict by name, such as {"both": ["slow", "rude"]}')
    return list(map(str, queries))


def _with_progress(
    stages: Iterable[bytes], width: int, total: int | None, wanted: bool | None
) -> Iterable[bytes]:
    """By default, long work gets a bar on a terminal and in a notebook."""
    if wanted is None:
        wanted = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    due = time.monotonic() + SECONDS_BEFORE_A_BAR if wanted else math.inf
    items, bar = 0, None
    try:
        for stage in stages:
            yield stage
            items += len(stage) // width
            if bar is not None:
                bar.update(items - bar.n)
            elif time.monotonic() > due:
                from tqdm import tqdm  # slow to load

                bar = tqdm(total=total, initial=items, unit=" items", leave=False, miniters=0)
    finally:
        if bar is not None:
            bar.close()

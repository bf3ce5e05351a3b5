"""What failed in one run: its share of errors, and the filters that had them."""

import json
import math
from dataclasses import dataclass, replace

import numpy as np

from riffle.hdf5 import Array
from riffle.log import Log

ERROR = 2
# A few bad cells can explain that fewer calls than this all failed.
FEWEST_CALLS = 5
WINDOWS_AT_ONCE = 1024


@dataclass(frozen=True)
class FilterFailures:
    """`calls` and `errors` are None where only windows tell that the filter was down."""

    filter: str
    calls: int | None
    errors: int | None
    streak: int  # the most errors in a row
    message: str = ""  # of its first error, or of its feature's
    dead: bool = False  # it failed on every call


@dataclass(frozen=True)
class Failures:
    evaluations: int = 0
    errors: int = 0
    filters: tuple[FilterFailures, ...] = ()

    @property
    def share(self) -> float:
        return self.errors / self.evaluations if self.errors else 0.0

    @property
    def dead(self) -> list[str]:
        return [own.filter for own in self.filters if own.dead]

    @property
    def streak(self) -> int:
        return max((own.streak for own in self.filters), default=0)


def read(log: Log) -> Failures:
    """From a batch's note of the run, else from its evaluations, else from its windows."""
    with log.kept_open():
        if not log.has("windows/query_errors"):  # Another program wrote it, and counted no errors.
            return Failures()
        evaluations = observations = 0
        for chunk in log.chunks("windows", ["evaluations", "observations"], WINDOWS_AT_ONCE):
            evaluations += int(chunk["evaluations"].sum())
            observations += int(chunk["observations"].sum())
        totals = Failures(evaluations, evaluations - observations)
        if not totals.errors:
            return totals
        counted = _noted(log, totals) or (_counted(log) if log.has("evaluations") else [])
        if not counted:
            return replace(totals, filters=tuple(_inferred(log)))
    fewest = min(FEWEST_CALLS, log.items)
    filters = (replace(f, dead=f.errors == f.calls and f.streak >= fewest) for f in counted)
    return replace(totals, filters=tuple(filters))


def _noted(log: Log, totals: Failures) -> list[FilterFailures]:
    """Nothing if there is no note, or if it tells of another attempt."""
    try:
        note = json.loads(log.error_note.read_bytes())
        if (note["evaluations"], note["errors"]) == (totals.evaluations, totals.errors):
            return [
                FilterFailures(f["filter"], f["calls"], f["errors"], f["streak"], f["message"])
                for f in note["filters"]
            ]
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return []


def _counted(log: Log) -> list[FilterFailures]:
    made = log.arrays("evaluations", ["filter", "outcome"])
    ends = np.cumsum(np.bincount(made["filter"], minlength=len(log.filters)))
    failed = (made["outcome"] == ERROR)[np.argsort(made["filter"], kind="stable")]
    return [
        FilterFailures(name, len(own), int(own.sum()), _longest_streak(own))
        for name, own in zip(log.filters, np.split(failed, ends[:-1]), strict=True)
        if own.any()
    ]


def _longest_streak(counts: Array) -> int:
    """The greatest sum of neighbours among which there is no 0."""
    total = np.cumsum(counts)
    return int((total - np.maximum.accumulate(np.where(counts, 0, total))).max(initial=0))


def _inferred(log: Log) -> list[FilterFailures]:
    """Windows count a filter's outcomes, but not its errors. It was down where it gave no outcome
    although its queries needed it, and there are errors enough for those calls."""
    if log.has("terms") or any(query.start > 0 or query.stop >= 0 for query in log.queries):
        return []  # What such queries needed does not follow from the counts.
    edges = log.arrays("edges", ["query", "filter"])
    guards = log.arrays("guards", ["filter", "guard"])

    def down(observations: Array, passes: Array, errors: int, items: int) -> Array:
        silent = observations == 0
        rates = np.log(np.where(silent, 1, passes / np.maximum(observations, 1)).clip(1e-12))
        chance = np.exp(np.bincount(edges["query"], rates[edges["filter"]]))
        answered = min(items, max(errors, observations.max()))  # The rest may have been shed.
        needed = np.zeros(len(silent))
        np.maximum.at(needed, edges["filter"], answered * chance[edges["query"]])
        needed[guards["filter"][passes[guards["guard"]] == 0]] = 0
        return np.asarray(silent & (needed >= min(FEWEST_CALLS, items)) & (2 * errors >= needed))

    windows = log.arrays("windows", ["start", "stop", "evaluations", "observations", "passes"])
    observations, passes = windows["observations"], windows["passes"]
    errors = windows["evaluations"] - observations.sum(axis=1)
    items = windows["stop"] - windows["start"]
    dead = down(observations.sum(axis=0), passes.sum(axis=0), errors.sum(), items.sum())
    lost = np.zeros_like(observations)
    for w in np.flatnonzero(errors >= FEWEST_CALLS):
        out = down(observations[w], passes[w], errors[w], items[w])
        lost[w, out] = math.ceil(errors[w] / max(out.sum(), 1))
    return [
        FilterFailures(log.filters[f], None, None, _longest_streak(lost[:, f]), dead=bool(dead[f]))
        for f in np.flatnonzero(dead | lost.any(axis=0))
    ]

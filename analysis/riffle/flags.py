"""Which runs of a setting cannot be compared with the rest. `riffle batch` flags its table by the
same rules, in framework/tools/batch/flags.cpp."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from riffle.answers import Answered
from riffle.failures import ERROR
from riffle.hdf5 import Array
from riffle.log import Log

DEAD = "dead filter"
MORE_ERRORS = "more errors"
OTHER_ANSWERS = "other answers"
OTHER_ERRORS = "other errors"
OUTAGE = "outage"
REASONS = {
    DEAD: "a filter failed on every call",
    MORE_ERRORS: "more answers are in error than in a run of the same setting and seed",
    OTHER_ANSWERS: "the answers differ from others of the same setting and seed",
    OTHER_ERRORS: "a filter had an error where it had none in a run of the same setting and seed",
    OUTAGE: "a filter had an outage",
}
# So many errors in a row may be an outage. A run escaped it if its streak is CALMER times shorter.
OUTAGE_STREAK = 20
CALMER = 4


def flag_runs(setting: Sequence[Answered]) -> list[str]:
    """For each run of one setting, a key of REASONS, or "" if it is sound."""
    flags = [DEAD if run.failures.dead else "" for run in setting]
    by_item = all(run.by_item is not None for run in setting)
    digests = [run.digest(by_item) for run in setting]
    pairs = defaultdict(list)
    for index, run in enumerate(setting):
        pairs[run.log.seed].append(index)
    by_design = setting[0].vary_by_design

    for pair in pairs.values():
        alive = [i for i in pair if not flags[i]]
        if alive and not by_design:
            # An error can hide an answer but not change one, so the runs with the fewest are
            # believed. Among those, a majority is.
            fewest = min(setting[i].in_error for i in alive)
            votes = Counter(digests[i] for i in alive if setting[i].in_error == fewest)
            for i in alive:
                if setting[i].in_error > fewest:
                    flags[i] = MORE_ERRORS
                elif 2 * votes[digests[i]] <= votes.total():
                    flags[i] = OTHER_ANSWERS
        for i in _disproved({i: setting[i] for i in pair if setting[i].by_item is not None}):
            flags[i] = flags[i] or OTHER_ERRORS

    # A stretch of bad cells gives a streak of errors too, but then the other runs bear it out.
    streaks, alike = [run.failures.streak for run in setting], Counter(digests)
    for i, run in enumerate(setting):
        if flags[i] or streaks[i] < OUTAGE_STREAK:
            continue
        calm = (
            [CALMER * streaks[j] < streaks[i] and digests[j] != digests[i] for j in pair]
            for pair in pairs.values()
        )
        doubted = DEAD in flags or (len(pairs[run.log.seed]) > 1 and not by_design)
        if any(map(any if by_design else all, calm)) or (doubted and alike[digests[i]] == 1):
            flags[i] = OUTAGE
    return flags


def _disproved(pair: dict[int, Answered]) -> list[int]:
    """The runs with an error in a filter and item for which another run got an outcome."""
    failing = {i: run.log for i, run in pair.items() if run.failures.errors}
    if not failing or len(pair) < 2:
        return []
    errors = {i: np.concatenate(list(_cells(log, failed=True))) for i, log in failing.items()}
    doubtful = np.unique(np.concatenate(list(errors.values())))
    sound = np.zeros(len(doubtful), bool)
    for run in pair.values():
        for observed in _cells(run.log, failed=False):
            sound |= np.isin(doubtful, observed)
    return [i for i, own in errors.items() if np.isin(own, doubtful[sound]).any()]


def _cells(log: Log, *, failed: bool) -> Iterator[Array]:
    for made in log.chunks("evaluations", ["item", "filter", "outcome"]):
        cells = made["item"] * len(log.filters) + made["filter"]
        yield cells[(made["outcome"] == ERROR) == failed]


def quoted(names: Sequence[str], most: int = 3) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f'"{name}"' for name in names[:most]) + rest


def explain(runs: Sequence[Answered], flags: Sequence[str], strategies: Sequence[str]) -> list[str]:
    """A sentence for each kind of flag among these runs, with the strategies and filters."""
    texts = []
    for flag, reason in REASONS.items():
        own = [index for index, given in enumerate(flags) if given == flag]
        if not own:
            continue
        names = dict.fromkeys(strategies[i] for i in own)
        failing = (f for i in own for f in runs[i].failures.filters if f.dead or flag != DEAD)
        filters = list(dict.fromkeys(f.filter for f in failing))
        texts.append(
            f"Flagged, and in no comparison: {len(own):,} of {len(runs):,} runs, of "
            f"{quoted(list(names))}, as {reason}."
            + (f" The errors are in {quoted(filters)}." if filters else "")
            + " `riffle batch --redo-errors` repeats them."
        )
    return texts

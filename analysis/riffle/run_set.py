"""Many runs, as tables with a column for each axis."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from riffle import answers, axes, costs, detection, equal_rates, flags, stats, tradeoff, tuning
from riffle.detection import HORIZON
from riffle.failures import Failures
from riffle.log import Log
from riffle.sources import Problem

GROUND_TRUTH = "gt"
SAME_STREAM = (
    "The seed changes neither the items nor the queries{where}, so the seeds repeat one stream and "
    "are no independent samples. Means that rest on them have no interval and no test. For "
    'samples of real data, draw the items by the seed, as the workload "redraw" does.'
)
UNLIKE_ANSWERS = (
    "Runs of {names} give up matches, under a promised recall of {recalls}. They are set against "
    "{others} here, so a lower cost does not buy the same answers."
)


class RunSet:
    """Tables and statistics cover the complete runs only; `problems` lists the others.

    Every table starts with the columns `strategy`, `family`, the axes and `seed`. `family` is the
    strategy's name, and `strategy` adds the parameters that differ within it: "a-filada (z = 3)".
    A run's *setting* is its values on the axes outside the strategy. Runs that share their setting
    and seed saw the same items, and are paired.
    """

    def __init__(self, logs: Iterable[Log], problems: Iterable[Problem] = ()) -> None:
        everything = list(logs)
        self.logs = [log for log in everything if log.complete]
        self.partial = [log for log in everything if not log.complete]
        self._missing = list(problems)
        settings, parameters = axes.find_axes(self.logs)
        self.setting_axes = list(settings[0]) if settings else []
        self.strategy_axes = list(dict.fromkeys(key for own in parameters for key in own))
        self._keys: list[dict[str, axes.Value]] = [
            {
                "strategy": axes.with_parameters(log.strategy, own),
                "family": log.strategy,
                **setting,
                **{key: own.get(key, axes.UNSET) for key in self.strategy_axes},
                "seed": log.seed,
            }
            for log, setting, own in zip(self.logs, settings, parameters, strict=True)
        ]
        self._whole: tuple[RunSet, list[int]] | None = None  # that this is a part of, and where
        self._warned = False
        self._scores: dict[int, pd.DataFrame] = {}

    def __len__(self) -> int:
        return len(self.logs)

    def __iter__(self) -> Iterator[Log]:
        return iter(self.logs)

    def __getitem__(self, index: int) -> Log:
        return self.logs[index]

    def __repr__(self) -> str:
        counts = Counter(problem.status for problem in self.problems)
        others = "".join(f", {count} {status}" for status, count in counts.items())
        return f"<Runs: {len(self)} complete{others}; axes: {', '.join(self.axes) or 'none'}>"

    @property
    def axes(self) -> list[str]:
        """The keys that differ between runs, besides the strategy's name and the seed."""
        return self.setting_axes + self.strategy_axes

    @property
    def strategies(self) -> list[str]:
        return list(dict.fromkeys(str(key["strategy"]) for key in self._keys))

    @property
    def problems(self) -> list[Problem]:
        return self._missing + [
            Problem(str(log.path), log.status, log.error or f"{log.items:,} items so far")
            for log in self.partial
        ]

    def keys(self) -> pd.DataFrame:
        """A row for each of `logs`: what tells it from the others. Reads nothing."""
        return pd.DataFrame(self._keys, columns=["strategy", "family", *self.axes, "seed"])

    def where(self, values: Mapping[str, Any] | None = None, **more: Any) -> Self:
        """The runs with these values: `where({"workload.popularity": [20, 30]}, strategy="na")`."""
        wanted = {key: axes.as_value(value) for key, value in {**(values or {}), **more}.items()}
        axes.require(wanted, list(self.keys().columns))
        for key, value in wanted.items():
            axes.require_value(key, value, (own[key] for own in self._keys))
        return self._part([i for i, key in enumerate(self._keys) if wanted.items() <= key.items()])

    def comparable(self) -> Self:
        """The runs without a flag, with the same axes. Seeds that repeat one stream count as the
        first of them, so that no table which is made from these runs takes them for samples."""
        return self._comparable if self.cautions() else self

    def failures(self) -> list[Failures]:
        """For each of `logs`, its errors and the filters that had them."""
        return [run.failures for run in self._answered]

    def dead_filters(self) -> list[str]:
        """Those that failed on every call in some run. While there is one, no winner is named."""
        return list(dict.fromkeys(name for run in self.failures() for name in run.dead))

    def cautions(self) -> list[str]:
        """Why runs are flagged, where seeds are no samples, and where costs buy unlike answers."""
        guards = self._guards
        texts = flags.explain(self._answered, list(guards["flag"]), list(self.keys()["strategy"]))
        settings = self._settings()
        if same := sum(guards["same_stream"][own[0]] for own in settings):
            where = f" in {same} of {len(settings)} settings" if same < len(settings) else ""
            texts.append(SAME_STREAM.format(where=where))
        return texts + self.unlike_answers()

    def unlike_answers(self) -> list[str]:
        """A sentence, if runs that may skip are among exact ones, or ones with another promise."""
        promised = [log.promised_recall for log in self.logs]
        if len(set(promised)) < 2:
            return []
        gated = [str(key["strategy"]) for key, own in zip(self._keys, promised, strict=True) if own]
        recalls = " or ".join(f"{own:g}" for own in sorted(set(filter(None, promised))))
        others = "exact ones" if None in promised else "each other"
        names = flags.quoted(list(dict.fromkeys(gated)))
        return [UNLIKE_ANSWERS.format(names=names, recalls=recalls, others=others)]

    def warn(self) -> None:
        """Gives `cautions` as warnings, once."""
        for text in [] if self._warned else self.cautions():
            warnings.warn(text, stacklevel=3)
        self._warned = True

    def collect(self, read: Callable[[Log], pd.DataFrame], guarded: bool = False) -> pd.DataFrame:
        """The tables that `read` makes of each log, end to end, after the run's keys. With
        `guarded` they end in the run's stats.GUARDS, which riffle.stats heeds."""
        tables = [read(log) for log in self.logs]
        if not tables:
            return self.keys()
        filled = [table for table in tables if not table.empty] or tables[:1]
        return self._keyed(pd.concat(filled, ignore_index=True), list(map(len, tables)), guarded)

    def table(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """One table of every log that has it. Only the columns named are read."""
        if self.logs and not any(log.has(table) for log in self.logs):
            self.logs[0].table(table)  # raises the error that lists the tables
        return self.collect(lambda x: x.table(table, columns) if x.has(table) else pd.DataFrame())

    def summary(self) -> pd.DataFrame:
        """A row for each run, with the mean costs for an item that costs.MEASURES names.

        `regret` is its cost less that of `gt` in the same setting and with the same seed, and
        `relative_regret` is that as a share of `gt`'s. Both are NaN without such a run.
        `error_share` is the share of its evaluations that ended in error, and `flag` is empty or a
        key of flags.REASONS. `same_stream` is true where the seeds of its setting saw one stream.
        """
        return self._summary.copy()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        rows = [
            {"oracle": log.oracle, "items": log.items, **costs.summarise(log), "path": log.path}
            for log in self.logs
        ]
        table = pd.DataFrame(rows, columns=["oracle", "items", *costs.MEASURES, "path"])
        table = self._keyed(table, [1] * len(self)).join(self._guards)
        truth = pd.Series(np.nan, table.index)
        if GROUND_TRUTH in self.strategies:
            truth = stats.pair(table, GROUND_TRUTH, "cost", self.setting_axes)["baseline"]
        regret = table["cost"] - truth
        regret = regret.where(table["flag"] == "")
        table = table.assign(regret=regret, relative_regret=regret / truth.where(truth != 0))
        return table[[*table.columns.drop(list(self._guards)), *self._guards]]

    @cached_property
    def _answered(self) -> list[answers.Answered]:
        if self._whole:
            whole, places = self._whole
            return [whole._answered[place] for place in places]
        return [answers.read(log) for log in self.logs]

    @cached_property
    def _guards(self) -> pd.DataFrame:
        """A part keeps those of the whole, as it may lack the runs that told against its own."""
        if self._whole:
            whole, places = self._whole
            return whole._guards.iloc[places].reset_index(drop=True)
        flag, same = np.full(len(self), "", object), np.zeros(len(self), bool)
        for own in self._settings():
            flag[own] = flags.flag_runs([self._answered[i] for i in own])
            same[own] = answers.same_stream([self._answered[i] for i in own if not flag[i]])
        shares = np.array([run.failures.share for run in self._answered], float)
        return pd.DataFrame({"error_share": shares, "flag": flag, "same_stream": same})

    @cached_property
    def _comparable(self) -> Self:
        flag, same = (self._guards[column].to_numpy() for column in stats.GUARDS)
        seeds = {i: self.logs[own[0]].seed for own in self._settings() for i in own if same[i]}
        sound = [i for i in range(len(self)) if not flag[i]]
        part = self._part(sound)
        part.setting_axes, part.strategy_axes = self.setting_axes, self.strategy_axes
        part._keys = [self._keys[i] | {"seed": seeds.get(i, self.logs[i].seed)} for i in sound]
        part._warned, part._comparable = True, part
        return part

    def _settings(self) -> list[list[int]]:
        """The places of each setting's runs."""
        places = defaultdict(list)
        for place, key in enumerate(self._keys):
            places[tuple(key[axis] for axis in self.setting_axes)].append(place)
        return list(places.values())

    def _part(self, places: list[int]) -> Self:
        part = type(self)(self.logs[place] for place in places)
        part._whole = self, places
        return part

    def means(
        self,
        measure: str = "cost",
        by: Sequence[str] | None = None,
        confidence: float = stats.CONFIDENCE,
    ) -> pd.DataFrame:
        """The mean and interval over seeds, for each strategy and setting (or value of `by`)."""
        self.warn()
        keys = [*self._grouping(by), "strategy"]
        return stats.intervals(self._summary, measure, keys, confidence).drop(columns="p")

    def ranking(self, measure: str = "cost") -> pd.DataFrame:
        """See stats.ranking."""
        self.warn()
        return stats.ranking(self._summary, measure, self.setting_axes)[0]

    def tuned(self, measure: str = "cost", choose_on: Iterable[int] | None = None) -> tuning.Tuned:
        """Each strategy's best values on some seeds, ranked on the others. See tuning.tune."""
        self.warn()
        return tuning.tune(self._summary, measure, self.setting_axes, choose_on)

    def compare(
        self,
        baseline: str = GROUND_TRUTH,
        measure: str = "cost",
        by: Sequence[str] | None = None,
        confidence: float = stats.CONFIDENCE,
    ) -> pd.DataFrame:
        """Paired differences from a baseline; see stats.compare. `by=[]` pools the settings."""
        self.warn()
        return stats.compare(
            self._summary, baseline, measure, self.setting_axes, self._grouping(by), confidence
        )

    def detection(self, horizon: int = HORIZON) -> pd.DataFrame:
        """detection.score for every run whose true changes are known."""
        if horizon not in self._scores:
            each = []
            for log in self.logs:
                with log.kept_open():
                    known = detection.has_truth(log)
                    each.append(detection.score_rows(log, horizon) if known else [])
            rows = [row for own in each for row in own]
            table = pd.DataFrame(rows, columns=detection.SCORE_COLUMNS)
            table = self._keyed(table, [len(own) for own in each], guarded=True)
            self._scores[horizon] = detection.drop_unused_signals(table, ["family", "plugin"])
        return self._scores[horizon].copy()

    def tradeoff(self, horizon: int = HORIZON, rate: float | None = None) -> pd.DataFrame:
        """Delay and misses against false alarms. With `rate`, only each monitor's threshold that
        comes closest to that many false alarms for 1,000 items without passing it."""
        self.warn()
        curves = tradeoff.tradeoff(self.comparable().detection(horizon), self.setting_axes)
        if rate is None:
            return curves
        return tradeoff.at_false_alarm_rate(curves, rate, self.setting_axes)

    def delays_at(
        self, rates: equal_rates.Rates = equal_rates.RATES, horizon: int = HORIZON
    ) -> pd.DataFrame:
        """The monitors ranked by restricted delay, at equal rates of false alarms for 1,000 items.
        See equal_rates.delays_at."""
        self.warn()
        return equal_rates.delays_at(self.comparable().detection(horizon), self.setting_axes, rates)

    def _grouping(self, by: Sequence[str] | None) -> list[str]:
        keys = self.setting_axes if by is None else [by] if isinstance(by, str) else list(by)
        axes.require(keys, self.axes)
        return keys

    def _keyed(
        self, table: pd.DataFrame, rows_of_each: list[int], guarded: bool = False
    ) -> pd.DataFrame:
        def repeated(each: pd.DataFrame) -> pd.DataFrame:
            return each.loc[each.index.repeat(rows_of_each)].reset_index(drop=True)

        table = repeated(self.keys()).join(table, rsuffix="_logged")
        if guarded:
            return table.join(repeated(self._guards[stats.GUARDS]), lsuffix="_logged")
        return table

"""The two jobs, each as experiments for Riffle and in the terms that its rivals need."""

import math
import os
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from experiments.label_queries import conjunctions

HERE = Path(__file__).resolve().parent
Experiment = dict[str, Any]
Queries = dict[str, list[str]]

REUTERS_BATCH = 32
REUTERS_IN_FLIGHT = 4096


@dataclass(frozen=True)
class ModelTest:
    model: str  # its batch function is MODEL_of_each
    passes: Callable[[Any], bool] = bool


@dataclass(frozen=True)
class Job:
    path: Path
    functions: ModuleType
    batch: int
    patterns: dict[str, str]  # the filters that need no model, as regular expressions on the text
    tests: dict[str, ModelTest]
    queries: Queries  # each in the order that is best for it alone
    good_order: list[str]  # of all the filters, for all the queries together
    in_flight: Experiment
    one_at_a_time: Experiment


def _feature_test(feature: str, operator: str, operand: str) -> ModelTest:
    tests: dict[str, Callable[[Any], bool]] = {
        "contains": lambda value: operand in value,
        ">": lambda value: value > float(operand),
        "<": lambda value: value < float(operand),
    }
    return ModelTest(feature, tests[operator])


def _metered(name: str) -> Experiment:
    experiment = tomllib.loads((HERE.parent / "text" / name).read_text(encoding="utf-8"))
    for entry in experiment["features"].values():
        entry |= {"python": f"metered_{entry['python']}", "setup": "load", "folder": str(HERE)}
    return experiment | {"calibrate": 0}


def tweets(_seed: int) -> Job:
    experiment = _metered("tweets-in-flight.toml")
    patterns, tests = {}, {}
    for name, entry in experiment["filters"].items():
        field, operator, operand = entry["test"].split(" ", 2)
        operand = operand.strip("'\"")
        if field == "text":
            patterns[name] = operand if operator == "matches" else re.escape(operand)
        else:
            tests[name] = _feature_test(field, operator, operand)
    return Job(
        Path(os.path.expandvars(experiment["workload"]["path"])),
        import_module("metered_models"),
        experiment["features"]["entities"]["calls"]["batch"],
        patterns,
        tests,
        experiment["queries"],
        list(experiment["filters"]),  # from the cheapest to the dearest
        experiment,
        _metered("tweets.toml"),
    )


def greedy_order(queries: Queries, frequency: dict[str, float]) -> list[str]:
    """Next is the filter that is expected to close the most queries for each item that it gets."""
    still_open = dict.fromkeys(queries, 1.0)
    users = {name: [q for q in queries if name in queries[q]] for name in frequency}

    def closed_for_an_item(name: str) -> float:
        chances = [still_open[query] for query in users[name]]
        needed = 1 - math.prod(1 - chance for chance in chances)
        return (1 - frequency[name]) * sum(chances) / needed

    order: list[str] = []
    while left := [name for name in frequency if name not in order]:
        order.append(best := max(left, key=closed_for_an_item))
        for query in users[best]:
            still_open[query] *= frequency[best]
    return order


def reuters(seed: int) -> Job:
    stand_in = import_module("stand_in")
    stories = list(stand_in.LABELS_OF.values())
    drawn = conjunctions(stories, seed)
    labels = sorted(set().union(*drawn))
    frequency = {name: sum(name in own for own in stories) / len(stories) for name in labels}
    queries = {"-".join(own): sorted(own, key=frequency.__getitem__) for own in drawn}

    def experiment(suffix: str, **keys: Any) -> Experiment:
        keys |= {"setup": "load", "folder": str(HERE)}
        return {
            "workload": {"plugin": "table", "path": str(stand_in.STORIES)},
            "filters": {name: {"python": f"stand_in:{name}{suffix}", **keys} for name in labels},
            "queries": queries,
        }

    calls = {"batch": REUTERS_BATCH, "overhead": stand_in.CALL_SECONDS}
    batched = experiment("_of_each", cost=stand_in.ITEM_SECONDS, calls=calls)
    return Job(
        stand_in.STORIES,
        stand_in,
        REUTERS_BATCH,
        {},
        {name: ModelTest(name) for name in labels},
        queries,
        greedy_order(queries, frequency),
        batched | {"in_flight": REUTERS_IN_FLIGHT},
        experiment("", cost=stand_in.CALL_SECONDS + stand_in.ITEM_SECONDS),
    )


JOBS = {"tweets": tweets, "reuters": reuters}

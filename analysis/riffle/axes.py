"""Finds what differs between runs, by comparing their resolved experiments."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from riffle.errors import InputError
from riffle.log import Log
from riffle.places import comparable_configs

Value = int | float | str
Settings = dict[str, Value]

UNSET = "unset"
# An axis only where equal experiments read files with different contents.
DATA = "data"
# These say how a run is logged, called or spared work, and change no result.
IGNORED = ("seed", "log", "compression", "strategy.name", "remember")
# Where more entries of one of these tables differ, the whole table is one axis.
PROBLEM_TABLES = ("filters", "features", "queries")
MOST_ENTRIES = 4
MOST_LISTED = 24
BUILD = "strategy.build"


def as_value(value: Any) -> Value:
    """Numbers and texts as they are; anything else as text, such as "[20, 30]"."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return value if value == value else "nan"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(show(as_value(entry)) for entry in value) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def show(value: Value) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def natural_order(value: Value) -> tuple[Any, ...]:
    """A sort key that puts 2 before 10, and "[5, 10]" before "[10, 20]"."""
    if not isinstance(value, str):
        return (0, value)
    parts = re.split(r"(\d+(?:\.\d+)?)", value)
    return (1, [float(part) if place % 2 else part for place, part in enumerate(parts)])


def short_names(axes: Sequence[str]) -> dict[str, str]:
    """The least ending of each key that no other shares: "workload.items" is "items"."""

    def shortest(key: str) -> str:
        parts = key.split(".")
        endings = (".".join(parts[-count:]) for count in range(1, len(parts)))
        others = [f".{other}" for other in axes if other != key]
        return next((e for e in endings if not any(o.endswith(f".{e}") for o in others)), key)

    return {key: shortest(key) for key in axes}


def describe(settings: Mapping[str, Value]) -> str:
    names = short_names(list(settings))
    return ", ".join(f"{names[key]} = {show(value)}" for key, value in settings.items())


def with_parameters(family: str, parameters: Settings) -> str:
    return family + (f" ({describe(parameters)})" if parameters else "")


def require(keys: Iterable[str], known: Sequence[str]) -> None:
    if unknown := [key for key in keys if key not in known]:
        raise InputError(f'"{unknown[0]}" is not an axis; there are {", ".join(known) or "none"}')


def _by_label(monitors: list[dict[str, Any]]) -> dict[str, Any]:
    """One that is given by path goes by its file's stem, unless another has that too."""
    labelled = {own.get("id", PurePath(own["plugin"]).stem): own for own in monitors}
    if len(labelled) == len(monitors):
        return labelled
    return {own.get("id", own["plugin"]): own for own in monitors}


def require_value(key: str, value: Value, known: Iterable[Value]) -> None:
    if value not in (distinct := set(known)):
        listed = [repr(own) for own in sorted(distinct, key=natural_order)]
        more = f", and {len(listed) - MOST_LISTED:,} more" * (len(listed) > MOST_LISTED)
        shown = ", ".join(listed[:MOST_LISTED]) or "none"
        raise InputError(f"no complete run has {key} = {value!r}; there are {shown}{more}")


def flatten(table: Mapping[str, Any], prefix: str = "") -> Settings:
    """With the dotted keys of [matrix] and --set, which reach a monitor by its label."""
    flat: Settings = {}
    for name, value in table.items():
        key = prefix + (name.removesuffix(".so") if prefix.count(".") > 1 else name)
        if key == "strategy.monitors":
            labelled = _by_label(value)
            flat[key] = as_value(list(labelled))
            flat |= flatten(labelled, key + ".")
        elif isinstance(value, dict):
            flat |= flatten(value, key + ".")
        elif key not in IGNORED:
            flat[key] = as_value(value)
    return flat


def _digest(value: Any) -> str:
    return "#" + hashlib.sha256(repr(value).encode()).hexdigest()[:8]


def _differing(runs: Sequence[Settings], last_resort: Iterable[str] = ()) -> list[str]:
    """Keys that tell all different runs apart. One that only some runs have, always with the same
    value, counts only if no other key explains it: a plugin's parameters come with the plugin."""
    distinct = list({tuple(run.items()): run for run in runs}.values())
    seen: dict[str, set[Value]] = defaultdict(set)
    for run in distinct:
        for key, value in run.items():
            seen[key].add(value)
    keys = [key for key, values in seen.items() if len(values) > 1 and key not in last_resort]

    def groups(by: list[str]) -> int:
        return len({tuple(run.get(key, UNSET) for key in by) for run in distinct})

    apart = groups(keys)
    for key in sorted(seen, key=lambda key: key in last_resort):
        if apart < len(distinct) and (more := groups([*keys, key])) > apart:
            keys.append(key)
            apart = more
    return keys


def _data_digest(log: Log) -> str:
    """Of the input files that the experiment names outside its strategy."""
    named = json.dumps({k: v for k, v in log.config.items() if k != "strategy"})
    inputs = log.provenance.get("inputs", [])
    # In the order of their naming: that of their paths changes when some of them move.
    places = ((named.find(json.dumps(entry["path"])), entry["hash"]) for entry in inputs)
    return _digest([digest for place, digest in sorted(places) if place >= 0])


def find_axes(logs: Sequence[Log]) -> tuple[list[Settings], list[Settings]]:
    """For each log, its values on the axes of the setting, and on those of its strategy. The latter
    are the parameters that differ between strategies of the same name."""
    configs = comparable_configs(logs)
    settings = [flatten({k: v for k, v in own.items() if k != "strategy"}) for own in configs]
    for log, setting in zip(logs, settings, strict=True):
        setting[DATA] = _data_digest(log)
        setting.setdefault("in_flight", 1)
    keys = _differing(settings, [DATA])
    for table in PROBLEM_TABLES:
        entries = [key for key in keys if key.startswith(table + ".")]
        if len(entries) > MOST_ENTRIES:
            keys = [key for key in keys if key not in entries] + [table]
            for config, setting in zip(configs, settings, strict=True):
                setting[table] = _digest(config.get(table))

    strategies = []
    namesakes = defaultdict(list)
    for log, config in zip(logs, configs, strict=True):
        strategy = flatten({"strategy": config.get("strategy", {})})
        deciders = [p.hash for p in log.plugins if p.role not in ("workload", "filter")]
        strategy[BUILD] = _digest(deciders)
        strategies.append(strategy)
        namesakes[log.strategy].append(strategy)
    parameters = {name: _differing(runs, [BUILD]) for name, runs in namesakes.items()}
    return (
        [{key: setting.get(key, UNSET) for key in keys} for setting in settings],
        [
            {key: strategy.get(key, UNSET) for key in parameters[log.strategy]}
            for log, strategy in zip(logs, strategies, strict=True)
        ],
    )

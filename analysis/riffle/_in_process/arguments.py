"""The arguments of riffle.answer as an experiment, whose functions and classes stay in memory."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from riffle._in_process import fingerprint
from riffle.embedded.bridge import ROLES
from riffle.embedded.visit import Visit
from riffle.errors import InputError


@dataclasses.dataclass(frozen=True)
class Filter:
    """A filter or a feature with its settings, which are those of an experiment file."""

    test: Callable[..., Any] | str  # a function, or an expression such as "speed < 50"
    _: dataclasses.KW_ONLY
    cost: float | Mapping[str, str] | None = None
    selectivity: float | None = None
    after: Sequence[str] | None = None
    calls: Mapping[str, Any] | None = None
    # For `remember`, in place of the function's code and values. Change it when its results would.
    version: str | int | None = None


# A Filter, a function, an expression or a table. Type checkers infer `object` for a mix of them.
Entries = Mapping[str, object]


def experiment_of(keys: Mapping[str, Any], visit: Visit) -> dict[str, Any]:
    experiment = {key: value for key, value in keys.items() if value is not None}
    for key in sorted({"workload", "matrix"} & experiment.keys()):
        raise InputError(f'"{key}" is for riffle.run and riffle.batch; leave it out here')
    for table in [key for key in ("features", "filters") if key in experiment]:
        if not isinstance(experiment[table], Mapping):
            raise InputError(f'{table} must be a dict by name, such as {{"slow": "speed < 50"}}')
        experiment[table] = {
            name: _entry(f"{table}.{name}", given, visit, "remember" in experiment)
            for name, given in experiment[table].items()
        }
    if "strategy" in experiment:
        experiment["strategy"] = _strategy(experiment["strategy"], visit)
    return experiment


def _entry(key: str, given: Any, visit: Visit, is_remembered: bool) -> Mapping[str, Any]:
    if isinstance(given, Mapping) and not callable(given.get("python")):
        return given
    if isinstance(given, Mapping):
        settings = {**given}
        test = settings.pop("python")
    else:
        own = vars(given if isinstance(given, Filter) else Filter(given))
        settings = {name: value for name, value in own.items() if value is not None}
        test = settings.pop("test", None)
    version = settings.pop("version", None)
    if isinstance(test, str):
        return {"test": test, **settings}
    if not callable(test):
        raise InputError(f"{key} is {test!r:.80}; give a function, or an expression as a text")
    if version is not None:
        decided_by = f"{key} {version}"
    else:
        decided_by = fingerprint.of_results(test) if is_remembered else ""
    target = f"<{key} {fingerprint.of_code(test)[:12]}>"
    visit.functions[target] = test, decided_by
    return {"python": target, **settings}


def _strategy(given: Any, visit: Visit) -> Any:
    """A class by itself takes its role's place in the default strategy."""
    if not isinstance(given, type):
        return _with_names(given, visit)
    name, role = _name_of(given, visit), _role_of(given)
    own = {"monitors": [name]} if role == "monitor" else {role: name}
    return {"name": name, "base": "riffle", **own}


def _with_names(given: Any, visit: Visit) -> Any:
    if isinstance(given, Mapping):
        return {key: _with_names(value, visit) for key, value in given.items()}
    if isinstance(given, list | tuple):
        return [_with_names(value, visit) for value in given]
    if isinstance(given, tuple(ROLES)):
        name = type(given).__name__
        raise InputError(f'give the class {name}, or {{"plugin": {name}, ...}}, not an instance')
    return _name_of(given, visit) if isinstance(given, type) else given


def _role_of(plugin: type) -> str:
    for base in ROLES:
        if issubclass(plugin, base):
            return base.__name__.lower()
    raise InputError(f"{plugin.__name__} is no plugin; derive it from a class of riffle.plugin")


def _name_of(plugin: type[Any], visit: Visit) -> str:
    _role_of(plugin)
    own = plugin.name if isinstance(plugin.name, str) and plugin.name else plugin.__name__
    name = re.sub(r"[./]", "-", own)
    if visit.classes.setdefault(name, plugin) is not plugin:
        raise InputError(f'two classes are called "{name}"; give one another `name`')
    return name

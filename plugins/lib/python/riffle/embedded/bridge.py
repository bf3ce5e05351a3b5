"""The Python half of plugins/loaders/python: describes a file's plugins, and calls their hooks."""

import atexit
import difflib
import inspect
import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from riffle.embedded import awaiting, user_code, visit
from riffle.errors import BadInput
from riffle.plugin._parameters import parameters_of
from riffle.plugin._records import NONE, Answer, Outcome, evaluation_from
from riffle.plugin._roles import Gate, Monitor, Orderer, Plugin, Shedder, Updater
from riffle.plugin._run import Run
from riffle.plugin._window import Window

# As in abi.h.
ROLES: dict[type[Plugin], int] = {Orderer: 2, Monitor: 3, Updater: 4, Shedder: 5, Gate: 6}
ORACLE, INTERLEAVES, PICKS = 1, 2, 4
CHOICES = ("pick", "probe", "next")


class Description:
    """What the bridge reads into a riffle_descriptor."""

    def __init__(
        self, plugin: type[Plugin], file: Path, sources: list[str], name: str = ""
    ) -> None:
        self._class, self._sources = plugin, sources
        self._base = next(base for base in ROLES if issubclass(plugin, base))
        self._hooks = _public_methods(self._base)
        if missing := sorted(plugin.__abstractmethods__):
            raise BadInput(f"{file}: {plugin.__name__} lacks {missing[0]}(); define it")
        try:
            self.params = parameters_of(plugin)
        except BadInput as error:
            raise BadInput(f"{file}: {error}") from None
        self.role = ROLES[self._base]
        self.name = name or _text(plugin.name) or file.stem.replace(".", "-")
        self.summary = _text(plugin.__doc__).strip().partition("\n")[0].removesuffix(".")
        self.citation = _text(plugin.citation)
        self.flags = (
            ORACLE * (plugin.oracle is True)
            | INTERLEAVES * (plugin.interleaves is True)
            | PICKS * (self._base is Updater and self.defines("pick"))
        )

    def defines(self, hook: str) -> bool:
        return hook in self._hooks and getattr(self._class, hook) is not getattr(self._base, hook)

    def create(self, host: Any, arguments: Sequence[Any]) -> SimpleNamespace:
        """A new instance's hooks, as the host calls them."""
        run = Window(host) if self._base is Shedder else Run(host)
        for source in self._sources:
            run.reads_file(source)
        self._warn_of_misspelt_hooks(run)
        plugin = self._class.__new__(self._class)
        for parameter, value in zip(self.params, arguments, strict=True):
            setattr(plugin, parameter.name, parameter.from_host(value))
        self._class.__init__(plugin)
        return SimpleNamespace(**{hook: _adapted(plugin, hook, run) for hook in self._hooks})

    def _warn_of_misspelt_hooks(self, run: Run) -> None:
        unused = [hook for hook in self._hooks if not self.defines(hook)]
        for method in sorted(_public_methods(self._class) - self._hooks):
            for hook in difflib.get_close_matches(method, unused, 1, cutoff=0.9):
                run.warn(f"{method}() is not a hook, so the host never calls it; is it {hook}()?")


class Loaded(NamedTuple):
    plugins: list[Description]
    sources: list[str]  # all that decides what the plugins do

    def keep(self, described: object) -> None:
        """What the host reads must outlive the run."""
        visiting = visit.current.get()
        (visiting.kept if visiting else _kept)[id(described)] = described


# Emptied as Python ends, so that what the classes hold is closed.
_kept: dict[object, Any] = {}
atexit.register(_kept.clear)


def load(path: str) -> Loaded:
    file = Path(path)
    if (visiting := visit.current.get()) and file.samefile(visit.__file__):  # for its classes
        own = visiting.classes.items()
        return Loaded([Description(plugin, Path(name), [], name) for name, plugin in own], [])
    sources = user_code.sources(file, file.parent)
    classes = _plugin_classes(user_code.load(file, file.parent))
    if not classes:
        raise BadInput(
            f"{file} holds no plugin; define a class that derives from Orderer, Monitor, Updater, "
            "Shedder or Gate of riffle.plugin"
        )
    for base in ROLES:
        rivals = [plugin.__name__ for plugin in classes if issubclass(plugin, base)]
        if len(rivals) > 1:
            raise BadInput(
                f"{file} holds more than one {base.__name__.lower()} ({', '.join(rivals)}); "
                "give each a file of its own"
            )
    ours = sorted(str(own) for folder in user_code.OWN_FOLDERS for own in folder.glob("*.py"))
    return Loaded([Description(plugin, file, sources) for plugin in classes], sources + ours)


def _plugin_classes(module: ModuleType) -> list[type[Plugin]]:
    """Those that the file defines, but not those that only serve it as a base."""
    own: dict[type[Any], None] = {
        found: None
        for _, found in inspect.getmembers(module, inspect.isclass)
        if found.__module__ == module.__name__ and issubclass(found, tuple(ROLES))
    }
    return [one for one in own if not any(one in other.__mro__[1:] for other in own)]


def _public_methods(owner: type) -> set[str]:
    methods = inspect.getmembers(owner, inspect.isfunction)
    return {name for name, _ in methods if not name.startswith("_")}


def _text(value: object) -> str:
    """A parameter may have taken the attribute's name."""
    return value if isinstance(value, str) else ""


def _adapted(plugin: Plugin, hook: str, run: Run) -> Callable[..., object]:
    method = getattr(plugin, hook)

    def call(*record: object) -> object:
        return awaiting.finished(method(run, *record))

    if hook in CHOICES:
        return lambda: _as_index(call(), hook)
    if hook == "chance":
        return lambda query: _as_chance(call(query))
    if hook == "outcome_arrives":
        return lambda raw: call(evaluation_from(raw))
    if hook == "item_ends" and isinstance(plugin, Shedder):
        return lambda raw: call(Answer(raw[0], Outcome(raw[1]), raw[2]))
    return call


def _as_index(choice: Any, hook: str) -> int:
    if choice is None:
        return NONE
    if isinstance(choice, bool) or not hasattr(choice, "__index__") or not NONE <= choice < 2**31:
        raise TypeError(f"{hook}() returned {choice!r:.80}; return an index, or None")
    return operator.index(choice)


def _as_chance(chance: Any) -> float:
    if not hasattr(chance, "__float__"):
        raise TypeError(f"chance() returned {chance!r:.80}; return a number from 0 to 1")
    return float(chance)

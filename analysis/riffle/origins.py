"""Whether a trace or a log was made from the same items and filters as a run. Files are known by
their contents, so they may have moved. What only sets costs or estimates is passed over."""

import json
import os
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from riffle import hdf5
from riffle.queries import read_queries

# Keys that change no outcome. Guards are compared as part of the queries.
FILTER_SETTINGS = {"cost", "selectivity", "after"}
WORKLOAD_SETTINGS = {
    "synthetic": {"cost", "told"},
    "correlated": {"cost", "told"},
    "streams": {"cost", "told"},
    "trace": {"partial"},
    "redraw": {"partial", "told", "least_change"},
}
# The shipped plugins that draw no random number.
UNSEEDED = {"table", "trace", "test", "python", "colour"}
SHIPPED = "lib/riffle/plugins/*/*.so"

Entry = dict[str, Any]


class Origin:
    """What decided the answers in a log or a trace. Both formats state it in the same way."""

    def __init__(self, file: Any) -> None:
        self.config: Entry = tomllib.loads(hdf5.text(file.attrs["config"]))
        provenance = json.loads(file.attrs.get("provenance", "{}"))
        self.plugins: list[Entry] = provenance.get("plugins", [])
        self.inputs: dict[str, str] = {i["path"]: i["hash"] for i in provenance.get("inputs", [])}
        self.filters = _names(file, "filters")
        features = _names(file, "features")
        self.guards = _lists(file, "guards", ["filter", "guard"], self.filters, self.filters)
        self.needs = _lists(file, "needs", ["filter", "feature"], self.filters, features)
        self.asked = read_queries(file, self.filters)
        self.queries = [query.filters for query in self.asked]
        self.used = sorted(set().union(*self.queries))

        # A strategy's files are among the inputs too. Only a trace says which are not.
        strategies = {plugin["path"] for plugin in self.plugins}
        self.sources = {digest for path, digest in self.inputs.items() if path not in strategies}
        if "identity" in file.attrs:
            self.sources = set(json.loads(file.attrs["identity"])["input files"])

    def workload(self) -> Entry:
        arguments = dict(self.config["workload"])
        plugin = self._plugin("workload", arguments.pop("plugin"))
        return plugin | self._contents(arguments, WORKLOAD_SETTINGS.get(plugin["plugin"], set()))

    def definition(self, section: str, name: str) -> Entry:
        """Of a filter or a feature; empty if the workload brings it."""
        entry = self.config.get(section, {}).get(name, {})
        arguments = {key: value for key, value in entry.items() if key not in FILTER_SETTINGS}
        if isinstance(entry.get("calls"), dict):  # Anything else is the plugin's own parameter.
            del arguments["calls"]
        if not arguments:
            return {}
        written = next(iter(arguments))  # The first key names the plugin.
        plugin = self._plugin("filter", written)
        arguments[plugin["plugin"]] = arguments.pop(written)
        if plugin["plugin"] == "python":
            module, _, function = arguments["python"].rpartition(":")
            stem = module.removesuffix(".py")
            stem = stem if stem != module or "/" in stem else stem.replace(".", "/")
            source = os.path.normpath(PurePath(arguments.pop("folder", ""), f"{stem}.py"))
            if source in self.inputs:
                arguments |= {"python": function, "code": self.inputs[source]}
        return plugin | self._contents(arguments, set())

    def _plugin(self, role: str, written: str) -> Entry:
        """Releases keep a shipped plugin's outcomes, so any build of one will do."""
        for own in self.plugins:
            if own["role"] == role and written in (own["name"], own["path"]):
                code = {} if PurePath(own["path"]).match(SHIPPED) else {"code": own["hash"]}
                return {"plugin": own["name"], **code}
        return {"plugin": written}

    def _contents(self, arguments: Entry, ignored: set[str]) -> Entry:
        return {key: self._hashed(value) for key, value in arguments.items() if key not in ignored}

    def _hashed(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._hashed(element) for element in value]
        if not isinstance(value, str) or not value.startswith("/"):
            return value
        if value in self.inputs:
            return _Files([self.inputs[value]])
        within = sorted(path for path in self.inputs if path.startswith(f"{value}/"))
        return _Files(self.inputs[path] for path in within) or value


class _Files(tuple[str, ...]):
    """In place of a path: the hashes of the inputs at or under it."""


def _names(file: Any, table: str) -> list[str]:
    return [
        hdf5.text(name) for name in hdf5.read_columns(file, table, ["name"], slice(None))["name"]
    ]


def _lists(
    file: Any, table: str, columns: list[str], owners: list[str], members: list[str]
) -> defaultdict[str, set[str]]:
    lists = defaultdict(set)
    pairs = hdf5.read_columns(file, table, columns, slice(None)).values()
    for owner, member in zip(*(column.tolist() for column in pairs), strict=True):
        lists[owners[owner]].add(members[member])
    return lists


def difference(truth: Origin, run: Origin) -> str:
    """The first reason why `truth` may have other outcomes for the filters of the run's queries,
    as in "its seed is 2, not 1"; empty if there is none."""
    return next(_differences(truth, run), "")


def _differences(truth: Origin, run: Origin) -> Iterator[str]:
    compared = [("its workload", truth.workload(), run.workload())]
    for name in run.used:
        both = truth.definition("filters", name), run.definition("filters", name)
        if name in truth.filters:
            compared.append((f'its filter "{name}"', *both))
    for name in sorted(set().union(*(run.needs[f] & truth.needs[f] for f in run.used))):
        both = truth.definition("features", name), run.definition("features", name)
        compared.append((f'its feature "{name}"', *both))
    for subject, theirs, ours in compared:
        yield from _unlike_entries(subject, theirs, ours)

    yield from missing_outcomes(truth, run)
    for name in run.used:
        if truth.needs[name] != run.needs[name]:
            yield f'its filter "{name}" tests other features'
    yield from _changed_sources(truth, run)
    seeded = any(own and (own["plugin"] not in UNSEEDED) for _, _, own in compared)
    if seeded and truth.config["seed"] != run.config["seed"]:
        yield f"its seed is {truth.config['seed']}, not {run.config['seed']}"


def missing_outcomes(truth: Origin, run: Origin) -> Iterator[str]:
    """The filters of the run that `truth` lacks, on all items or on some."""
    for name in sorted(set(run.used) - set(truth.filters)):
        yield f'it lacks the filter "{name}"'
    for query in run.asked:
        # In a conjunction a false guard settles the query, whether or not the run calls it one.
        is_conjunction = all(term.need == max(term.parts, 1) for term in query.terms)
        filters = query.filters
        for name in sorted(filters):
            if unmet := truth.guards[name] - (filters if is_conjunction else run.guards[name]):
                yield f'its filter "{name}" ran only after "{min(unmet)}"'


def _unlike_entries(subject: str, theirs: Entry, ours: Entry) -> Iterator[str]:
    for key in theirs | ours:
        one, other = theirs.get(key), ours.get(key)
        if one == other:
            continue
        if key == "code":
            yield f"{subject} has other code"
        elif _names_files(one) or _names_files(other):
            yield f'{subject} read input files with other contents, as its "{key}"'
        else:
            yield f"{subject} has {key} = {_shown(one)}, not {_shown(other)}"


def _names_files(value: Any) -> bool:
    return isinstance(value, _Files) or (isinstance(value, list) and any(map(_names_files, value)))


def _shown(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def _changed_sources(truth: Origin, run: Origin) -> Iterator[str]:
    """Files that no parameter names, such as imported modules, are paired by their own names."""
    ours = defaultdict(set)
    for path, digest in run.inputs.items():
        ours[PurePath(path).name].add(digest)
    unmatched = truth.sources - set(run.inputs.values())
    theirs = set(truth.inputs.values())
    for path, digest in truth.inputs.items():
        if digest in unmatched and ours[PurePath(path).name] - theirs:
            yield f"its input file {PurePath(path).name} has other contents"

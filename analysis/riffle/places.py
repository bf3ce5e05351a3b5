"""The absolute paths in resolved experiments, which change when a study moves."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import PurePath
from typing import Any

from riffle.log import Log

Config = dict[str, Any]


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with each text changed. Keys count, since one may be a filter plugin's path."""
    if isinstance(value, dict):
        return {change(key): with_texts(entry, change) for key, entry in value.items()}
    if isinstance(value, list):
        return [with_texts(entry, change) for entry in value]
    return change(value) if isinstance(value, str) else value


def texts_of(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for entry in value:
            yield from texts_of(entry)
    elif isinstance(value, str):
        yield value


def follow(path: str, files: Mapping[str, str]) -> str:
    """Where `path` is if it went along with the nearest of `files`, which map old to new."""
    if path in files or not files:
        return files.get(path, path)
    nearest = max(files, key=lambda old: (len(os.path.commonpath([old, path])), files[old] != old))
    return os.path.normpath(PurePath(files[nearest], os.path.relpath(path, nearest)))


def _written(configs: Sequence[Config]) -> set[str]:
    return {text for text in texts_of(list(configs)) if text.startswith("/")}


def _hashes(log: Log) -> dict[str, str]:
    """Of its inputs, and of the plugins that it names by path."""
    plugins = [own for own in log.provenance.get("plugins", []) if own["path"] in log.config_text]
    files = [*plugins, *log.provenance.get("inputs", [])]
    return {file["path"]: file["hash"] for file in files if file["path"].startswith("/")}


def _unmoved(logs: Sequence[Log]) -> list[Config]:
    """Each file goes by the first path at which its name and contents were seen."""
    hashes = [_hashes(log) for log in logs]
    first: dict[tuple[str, str], str] = {}
    homes = [
        {
            path: first.setdefault((path.rpartition("/")[2], digest), path)
            for path, digest in own.items()
        }
        for own in hashes
    ]
    configs = [log.config for log in logs]
    if all(old == new for files in homes for old, new in files.items()):
        return configs
    written = _written(configs)
    known = {path: digest for own in hashes for path, digest in own.items()}

    def home_of(text: str, files: dict[str, str], own: dict[str, str]) -> str:
        if text in files or not text.startswith("/"):
            return files.get(text, text)
        folder = follow(text, files)
        within = {folder + p[len(text) :]: own[p] for p in own if p.startswith(f"{text}/")}
        same = all(known.get(path, digest) == digest for path, digest in within.items())
        return folder if same and folder in written else text

    unmoved = [
        with_texts(config, partial(home_of, files=files, own=own))
        for config, files, own in zip(configs, homes, hashes, strict=True)
    ]
    # Runs that only their paths tell apart were meant to differ.
    return unmoved if len(set(map(repr, unmoved))) == len(set(map(repr, configs))) else configs


def comparable_configs(logs: Sequence[Log]) -> list[Config]:
    """Their experiments, in which a file that moved between runs has one path, and a plugin that
    is given by path has the least ending of it that no other shares."""
    configs = _unmoved(logs)
    paths = {own["path"] for log in logs for own in log.provenance.get("plugins", [])}
    plugins = paths & _written(configs)

    @cache
    def shortened(text: str) -> str:
        if text not in plugins:
            return text
        parts, others = text.split("/"), plugins - {text}
        endings = ("/".join(parts[-count:]) for count in range(1, len(parts)))
        return next((e for e in endings if not any(o.endswith(f"/{e}") for o in others)), text)

    return [with_texts(config, shortened) for config in configs] if plugins else configs

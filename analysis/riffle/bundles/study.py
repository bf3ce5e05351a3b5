"""The files on which some logs depend, where they are now, and the experiments that name them."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from riffle import places
from riffle.bundles import finding
from riffle.errors import InputError
from riffle.log import Log
from riffle.origins import SHIPPED
from riffle.places import Config


class Location(str):
    """A text that is known to start with an absolute path."""


def is_path(text: str) -> bool:
    """A log does not say which texts are paths. One that could be opened or made is taken for one,
    so that what a plugin writes there stays within a reproduction's folder."""
    folder = text.rpartition("/")[0].rstrip("/") or text
    return text.startswith("/") and bool(text.strip("/.")) and os.access(f"{folder}/", os.F_OK)


def leads_up(text: str) -> bool:
    """Whether it is a relative path that leaves the working folder."""
    return " " not in text and os.path.normpath(text).startswith("../")


def _is_shipped(plugin: dict[str, Any]) -> bool:
    return PurePath(plugin["path"]).match(SHIPPED)


def builds(log: Log) -> dict[str, str]:
    built = [own for own in log.provenance["plugins"] if not own["path"].endswith(".py")]
    return {f'the {own["role"]} "{own["name"]}"': own["hash"] for own in built}


def _recorded_files(log: Log) -> dict[str, tuple[str, str]]:
    """The kind and the hash of each, by the path that it had."""
    files = {
        own["path"]: ("Python file" if own["path"].endswith(".py") else "input", own["hash"])
        for own in log.provenance["inputs"]
    }
    for plugin in log.provenance["plugins"]:
        if not plugin["path"] or log.config["workload"].get("path") == "-":
            raise InputError(
                f"{log.path} was made by an application or from standard input, so no bundle can "
                "repeat it; bundle a batch's folder"
            )
        if not _is_shipped(plugin):
            # A Python plugin's hash covers its loader too, but its file is among the inputs.
            files[plugin["path"]] = "plugin", files.get(plugin["path"], ("", plugin["hash"]))[1]
    return {os.path.normpath(path): file for path, file in files.items()}


class Study:
    def __init__(self, logs: Sequence[Log], near: Sequence[Path]) -> None:
        """A file that is not in its place is looked for in and under `near`."""
        self._near = near
        self._found: dict[tuple[tuple[str, tuple[str, str]], ...], dict[str, str]] = {}
        self.files: dict[Path, str] = {}  # with their kinds
        self.moves: dict[str, str] = {}  # of all the logs
        self.other_paths: set[Path] = set()  # that the experiments name, and no log has a hash of
        self.configs = [self._config(log) for log in logs]

    def _locate(self, recorded: dict[str, tuple[str, str]]) -> dict[str, str]:
        moved: dict[str, str] = {}
        for path, (kind, digest) in recorded.items():
            if finding.with_hash(digest, [Path(path)]):
                continue
            nearby = [*finding.candidates(path, [Path(path), *self._near])]
            if found := finding.with_hash(digest, nearby):
                moved[path] = str(found)
            elif changed := finding.namesake(path, nearby):
                raise InputError(
                    f"the {kind} {changed} has changed since the runs were made; undo the change, "
                    "or run the batch again"
                )
            else:
                raise InputError(f"the {kind} {path} is gone; say where it is with --inputs")
        # In a copy of a study, a module must stay beside the one that imports it.
        now = {}
        for path, (kind, digest) in recorded.items():
            now[path] = str(finding.with_hash(digest, [Path(places.follow(path, moved))]) or path)
            self.files[Path(now[path])] = kind
        self.moves |= now
        return now

    def _config(self, log: Log) -> Config:
        """With today's paths, each of them a Location."""
        recorded = _recorded_files(log)
        if (key := tuple(recorded.items())) not in self._found:
            self._found[key] = self._locate(recorded)
        now = self._found[key]
        shipped = {
            own["path"]: own["name"] for own in log.provenance["plugins"] if _is_shipped(own)
        }
        # A reproduction must do the work again.
        kept = {key: value for key, value in log.config.items() if key != "remember"}
        config: Config = places.with_texts(kept, partial(self._renamed, now, shipped))
        for entry in (*config.get("filters", {}).values(), *config.get("features", {}).values()):
            module, _, function = str(entry.get("python")).rpartition(":")
            if "folder" in entry and (module.endswith(".py") or "/" in module):
                # The filter follows links in such a path, and a bundle has none.
                written = Path(entry["folder"], module.removesuffix(".py") + ".py")
                file = os.path.realpath(written)
                entry["python"] = Location(f"{now.get(file, file)}:{function}")
        return config

    def _renamed(self, now: dict[str, str], shipped: dict[str, str], text: str) -> str:
        if text in shipped or not text.startswith("/"):
            return shipped.get(text, text)
        if text in now:
            return Location(now[text])
        module = text.rpartition(":")[0].removesuffix(".py")
        if module and os.path.realpath(f"{module}.py") in now:
            return text  # FILE:FUNCTION
        path = places.follow(text, now)
        if not any(file.startswith(f"{text}/") for file in now):
            # It went along with the study only if it is no longer in its place.
            if is_path(text):
                path = text
            elif text.count("/") < 2 or not is_path(path):
                return text
        self.other_paths.add(finding.absolute(path))
        return Location(path)

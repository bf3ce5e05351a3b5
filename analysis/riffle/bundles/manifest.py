"""bundle.json, which says what a bundle holds."""

import json
import typing
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from riffle.bundles.digests import Digest
from riffle.errors import InputError

FORMAT, FORMAT_VERSION = "riffle-bundle", 1
MANIFEST, FILES, EXPERIMENTS = "bundle.json", "files", "experiments"
# In a run's experiment, it stands for the folder into which the bundle is unpacked.
ROOT = "${BUNDLE}"


@dataclass
class File:
    kind: str  # input, plugin, Python file, experiment or included file
    sha256: str
    held: bool


@dataclass
class Run:
    name: str
    plugin_path: list[str]
    builds: dict[str, str]  # the hash of each built plugin, Riffle's own too, by its role and name
    digest: Digest

    @property
    def experiment(self) -> str:
        return f"{EXPERIMENTS}/{self.name}.toml"


@dataclass
class Manifest:
    """Its paths are relative to the bundle."""

    riffle: list[str]  # the versions that made the logs
    python: str
    packages: dict[str, str]
    origin: str  # the absolute path that FILES stood for
    working_folder: str
    folders: list[str]
    files: dict[str, File]
    runs: list[Run]
    unfinished: int  # runs of the batch that were left out

    def encode(self) -> bytes:
        heading = {"format": FORMAT, "format_version": FORMAT_VERSION}
        return json.dumps(heading | asdict(self), indent=1).encode()


def is_member(name: str) -> bool:
    """Whether a bundle may have this path, which then leads nowhere else."""
    parts = PurePosixPath(name).parts
    known = parts == (MANIFEST,) or parts[:1] in ((FILES,), (EXPERIMENTS,))
    return known and ".." not in parts and "\0" not in name


def _typed(kind: Any, value: Any) -> Any:
    """JSON's value as that type. Raises a TypeError or a KeyError if it is none."""
    plain = dict if is_dataclass(kind) else typing.get_origin(kind) or kind
    if not isinstance(value, plain):
        raise TypeError(f"{value!r:.40} is no {plain.__name__}")
    if isinstance(kind, type) and is_dataclass(kind):
        members = typing.get_type_hints(kind).items()
        return kind(**{name: _typed(own, value[name]) for name, own in members})
    if plain is dict:
        return {key: _typed(typing.get_args(kind)[1], entry) for key, entry in value.items()}
    return [_typed(typing.get_args(kind)[0], entry) for entry in value] if plain is list else value


def read_manifest(folder: Path, bundle: Path) -> Manifest:
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError(f"its format is not {FORMAT}")
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{bundle} has format_version {stored['format_version']}, and this Riffle reads "
                f"up to {FORMAT_VERSION}; use the Riffle that wrote it, or a newer one"
            )
        manifest: Manifest = _typed(Manifest, stored)
        names = {run.name for run in manifest.runs if "/" not in run.name and run.digest.is_sound()}
        if not 0 < len(names) == len(manifest.runs):
            raise ValueError("its runs are not as `riffle bundle` lists them")
    except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
        fault = getattr(error, "strerror", error)
        fault = f"it lacks {error}" if isinstance(error, KeyError) else fault
        raise InputError(
            f"{bundle} has no sound {MANIFEST} ({fault}); name a file that `riffle bundle` wrote"
        ) from None
    paths = [manifest.working_folder, *manifest.folders, *manifest.files]
    paths += [path for run in manifest.runs for path in (run.experiment, *run.plugin_path)]
    if outside := [path for path in paths if not is_member(path)]:
        raise InputError(f'{bundle} names "{outside[0]}", which is outside it; do not trust it')
    return manifest

"""Finds files that may have moved, by their hashes."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path, PurePath

from riffle.errors import InputError


@cache
def sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def absolute(path: str | Path) -> Path:
    return Path(os.path.normpath(Path.cwd() / path))


def require_existing(paths: Iterable[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise InputError(f"there is no {path}; correct the path")


def public_data() -> list[Path]:
    return [Path(folder)] if (folder := os.environ.get("RIFFLE_DATA")) else []


def candidates(path: str, places: Sequence[Path]) -> Iterator[Path]:
    """Each ending of the path, the longest first, under each folder; and each file as it is."""
    parts = PurePath(path).parts
    endings = [PurePath(*parts[start:]) for start in range(1, len(parts))]
    for found in [*places, *(place / ending for ending in endings for place in places)]:
        if os.access(found, os.F_OK) and found.is_file():  # is_file raises where access is denied
            yield absolute(found)


def with_hash(digest: str, files: Iterable[Path]) -> Path | None:
    return next((file for file in files if file.is_file() and sha256(file) == digest), None)


def namesake(path: str, files: Iterable[Path]) -> Path | None:
    return next((file for file in files if file.name == PurePath(path).name), None)

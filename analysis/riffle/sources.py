"""Turns files, folders and batch folders into logs, and notes the runs that left none."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from riffle import axes
from riffle.errors import InputError
from riffle.log import Log, StrPath

BATCH_VERSION = 1


@dataclass(frozen=True)
class Problem:
    """A run that has no complete log."""

    run: str
    status: str  # failed, interrupted, running, not run or unreadable
    error: str = ""


@dataclass
class Found:
    logs: list[Log] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8-sig", errors="replace")))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot read {path} ({error}); run `riffle batch` again") from None


def _why_missing(folder: Path, cell: dict[str, Any]) -> Problem:
    values = {key: axes.as_value(value) for key, value in cell["values"].items()}
    run = axes.describe(values) or str(cell["log"])
    failure = folder / "failed" / f"{cell['id']}.json"
    if failure.is_file():
        return Problem(run, "failed", str(_read_json(failure).get("error", "")))
    return Problem(run, "not run")


def _batch_logs(folder: Path, problems: list[Problem]) -> list[Path]:
    """Only the cells of the current matrix, in its order."""
    path = folder / "batch.json"
    manifest = _read_json(path)
    try:
        if manifest["format"] != "riffle-batch":
            raise KeyError("format")
        if manifest["format_version"] > BATCH_VERSION:
            raise InputError(
                f"{path} has format_version {manifest['format_version']}, and this package reads "
                f"up to {BATCH_VERSION}; use the Riffle that wrote it, or a newer one"
            )
        logs = []
        # Cells share a run when an axis does not apply to their strategy.
        for cell in {cell["log"]: cell for cell in manifest["cells"]}.values():
            if (folder / cell["log"]).is_file():
                logs.append(folder / cell["log"])
            else:
                problems.append(_why_missing(folder, cell))
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} is not a list of cells as `riffle batch` writes it; "
            "run the batch again, or name the logs themselves"
        ) from None
    return logs


def _logs_under(path: Path, problems: list[Problem]) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (path / "batch.json").exists():
        return _batch_logs(path, problems)
    try:
        entries = sorted(path.iterdir(), key=lambda entry: axes.natural_order(entry.name))
    except OSError as error:
        raise InputError(f"cannot list {path}: {error.strerror}") from None
    return [
        log
        for entry in entries
        if not entry.name.startswith(".")  # such as the ._NAME.h5 that macOS leaves in copies
        and (not entry.is_symlink() if entry.is_dir() else entry.suffix == ".h5")
        for log in _logs_under(entry, problems)
    ]


def find_logs(sources: Iterable[StrPath | Log], *, skip_unreadable: bool = False) -> Found:
    found = Found()
    seen = set()
    for source in sources:
        if isinstance(source, Log):
            found.logs.append(source)
            continue
        known_problems = len(found.problems)
        paths = _logs_under(Path(source), found.problems)
        if not paths and len(found.problems) == known_problems:
            raise InputError(f"{source} holds no log (*.h5); name a log or a batch's folder")
        for path in paths:
            if (real := path.resolve()) in seen:
                continue
            seen.add(real)
            try:
                found.logs.append(Log(path))
            except InputError as error:
                if skip_unreadable:
                    found.problems.append(Problem(str(path), "unreadable", str(error)))
                elif len(paths) > 1:
                    raise InputError(f"{error}, or pass --skip-unreadable") from None
                else:
                    raise
    return found

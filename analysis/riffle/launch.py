"""Starts the program from a notebook or a script, and opens what it wrote."""

import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from riffle.errors import InputError, RunError
from riffle.installation import find_program as find_program
from riffle.log import Log, StrPath
from riffle.runs import Runs, open_runs
from riffle.toml import toml_entries
from riffle.toml import toml_value as toml_value

Experiment = StrPath | Mapping[str, Any]
BAD_INPUT = 2
FINISHED = re.compile(r"\d+ failed; the logs are in ")
# A warning goes on in the lines that are indented.
WARNING = re.compile(r"warning: (.*(?:\n .*)*)")


@contextmanager
def _as_file(experiment: Experiment) -> Iterator[Path]:
    if not isinstance(experiment, Mapping):
        yield Path(experiment).absolute()
        return
    text = "\n".join(toml_entries(experiment)) + "\n"
    # Relative paths start at the experiment's file, so it goes in the working folder if it can.
    folder = Path.cwd() if os.access(Path.cwd(), os.W_OK) else None
    with tempfile.NamedTemporaryFile(prefix=".experiment-", suffix=".toml", dir=folder) as file:
        file.write(text.encode())
        file.flush()
        yield Path(file.name)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Holds the results that were given no place, until Python exits."""
    return tempfile.TemporaryDirectory(prefix="riffle-")


def _place(output: StrPath | None, name: str) -> Path:
    return Path(tempfile.mkdtemp(dir=_scratch().name), name) if output is None else Path(output)


def _start(
    command: str,
    experiment: Experiment,
    options: Iterable[str],
    overrides: Mapping[str, Any] | None,
    plugin_path: StrPath | Sequence[StrPath],
) -> subprocess.CompletedProcess[str]:
    folders = [plugin_path] if isinstance(plugin_path, str | os.PathLike) else plugin_path
    words = [*options, *(f"--plugin-path={os.fspath(folder)}" for folder in folders)]
    words += [f"--set={key}={toml_value(value, key)}" for key, value in (overrides or {}).items()]
    program = find_program()
    with _as_file(experiment) as file:
        try:
            done = subprocess.run(
                [program, command, file, *words],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        except OSError as error:
            message = f"cannot start {program}: {error.strerror}; set RIFFLE_PROGRAM to the program"
            raise RunError(message) from None
    if isinstance(experiment, Mapping):
        done.stderr = done.stderr.replace(str(file), "experiment")
    if done.returncode == BAD_INPUT:
        raise InputError(_complaint(done))
    for warning in WARNING.findall(done.stderr):
        warnings.warn(warning, stacklevel=3)
    return done


def _complaint(done: subprocess.CompletedProcess[str]) -> str:
    said = done.stderr.strip().removeprefix("riffle: ")
    return said or f"the program ended with status {done.returncode}"


def run(
    experiment: Experiment,
    output: StrPath | None = None,
    *,
    strategy: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    answers: StrPath | None = None,
    plugin_path: StrPath | Sequence[StrPath] = (),
    force: bool = False,
) -> Log:
    """`riffle run` on a file, or on a dict of the same form. `overrides` is --set.

    Without `output` the log is temporary, and lasts until Python exits.
    """
    log = _place(output, "run.h5")
    options = [f"--output={log}"]
    options += [f"--strategy={strategy}"] if strategy else []
    options += [f"--answers={os.fspath(answers)}"] if answers else []
    options += ["--force"] if force else []
    done = _start("run", experiment, options, overrides, plugin_path)
    if done.returncode != 0:
        raise RunError(_complaint(done))
    return Log(log)


def batch(
    experiment: Experiment,
    output: StrPath | None = None,
    *,
    jobs: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    plugin_path: StrPath | Sequence[StrPath] = (),
    redo_errors: bool = False,
) -> Runs:
    """`riffle batch` on a file or a dict. Given the same `output`, it does only what is missing.

    Runs that fail give a warning, and are listed in the result's `problems`. Runs with errors
    give one too, and `redo_errors` repeats them.
    """
    folder = _place(output, "batch")
    options = [f"--output={folder}"]
    options += [f"-j{jobs}"] if jobs is not None else []
    options += [f"--scheduler={scheduler}"] if scheduler else []
    options += ["--redo-errors"] if redo_errors else []
    done = _start("batch", experiment, options, overrides, plugin_path)
    if done.returncode == 0:
        return open_runs(folder)
    if (folder / "batch.json").exists():
        runs = open_runs(folder)
        if {problem.status for problem in runs.problems} == {"failed"}:
            warnings.warn(f"{len(runs.problems)} runs failed; see .problems", stacklevel=2)
            return runs
        # Every run has a log, but a filter failed on every call or a repeat failed.
        if (
            not runs.problems
            and FINISHED.search(done.stdout)
            and "riffle: interrupted" not in done.stderr
        ):
            warnings.warn(done.stderr.rpartition("riffle: ")[2].strip(), stacklevel=2)
            return runs
    raise RunError(_complaint(done))

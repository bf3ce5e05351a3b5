"""`riffle bundle`: puts a study's files, its experiments and the digests of its runs together."""

import hashlib
import json
import os
import platform
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from riffle import places
from riffle.bundles import archive, finding
from riffle.bundles.digests import digest
from riffle.bundles.manifest import FILES, MANIFEST, ROOT, File, Manifest, Run
from riffle.bundles.packages import installed_packages
from riffle.bundles.study import Location, Study, builds, leads_up
from riffle.errors import InputError
from riffle.launch import toml_value
from riffle.log import Log
from riffle.sources import find_logs
from riffle.terminal import printable


def _finished_logs(source: Path) -> tuple[list[Log], int]:
    """And how many runs have none."""
    found = find_logs([source])
    logs = [log for log in found.logs if log.complete]
    if not logs:
        raise InputError(f"{source} has no finished run; run the batch first")
    for log in logs:
        if log.config["workload"]["plugin"] == "frame":
            raise InputError(f"the rows of {log.path} were in memory, so no bundle can repeat it")
    if unfinished := len(found.problems) + len(found.logs) - len(logs):
        warnings.warn(
            f"runs that failed or are not finished are left out: {unfinished}", stacklevel=1
        )
    return logs, unfinished


def _experiment_file(source: Path, study: Study, near: Sequence[Path]) -> Path | None:
    """As the user wrote it. The runs are repeated from their logs' resolved experiments."""
    if not (source / "batch.json").is_file():
        return None
    path = str(json.loads((source / "batch.json").read_bytes()).get("experiment", "/"))
    likely = [Path(places.follow(path, study.moves)), Path(path)]
    return finding.namesake(path, finding.candidates(path, [*likely, *near]))


def _files_under(paths: Sequence[Path]) -> Iterator[Path]:
    for path in map(finding.absolute, paths):
        yield from filter(Path.is_file, [path, *sorted(path.rglob("*"))])


def _remembered(logs: Sequence[Log]) -> set[Path]:
    """The files of `remember`, with those that SQLite keeps beside them."""
    paths = {log.config["remember"] for log in logs if "remember" in log.config}
    return {Path(path + suffix) for path in paths for suffix in ("", "-wal", "-shm", "-journal")}


def _names(logs: Sequence[Log]) -> Iterator[str]:
    counts = Counter(log.path.stem for log in logs)
    for number, log in enumerate(logs, 1):
        yield log.path.stem if counts[log.path.stem] == 1 else f"{log.path.stem}.{number}"


def _plugin_folders(log: Log, study: Study) -> list[Path]:
    """Of the user's plugins that the run found by name."""
    written = set(places.texts_of(log.config))
    paths = [own["path"] for own in log.provenance["plugins"] if own["path"] not in written]
    return list(dict.fromkeys(Path(study.moves[p]).parent for p in paths if p in study.moves))


def _check_output(output: Path, sources: Sequence[Path], force: bool) -> None:
    if not output.exists():
        return
    if not output.is_file():
        raise InputError(f"{output} is not an ordinary file; name one with -o")
    if any(map(output.samefile, sources)):
        raise InputError(f"{output} is a part of the study; choose another name")
    if output.stat().st_size > 0 and not force:
        raise InputError(f"{output} exists already; choose another name, or pass --force")


def pack(
    source: Path,
    output: Path,
    inputs: Sequence[Path],
    include: Sequence[Path],
    hashes_only: bool,
    force: bool,
) -> None:
    finding.require_existing([*inputs, *include])
    logs, unfinished = _finished_logs(source)
    here = source.resolve() if source.is_dir() else source.resolve().parent
    near = [*inputs, here, *here.parents, Path.cwd(), *finding.public_data()]
    study = Study(logs, near)
    experiment = _experiment_file(source, study, near)
    kinds = {experiment: "experiment"} if experiment else {}
    kinds |= study.files
    _check_output(output, [*kinds, *(log.path for log in logs)], force)
    included = set(_files_under(include)) - {finding.absolute(output), *_remembered(logs)}
    kinds |= {file: kinds.get(file, "included file") for file in sorted(included)}

    working = experiment.parent if experiment else here
    folders = {working, *(path if path.is_dir() else path.parent for path in study.other_paths)}
    upward = filter(leads_up, set(places.texts_of(study.configs)))
    folders |= {finding.absolute(working / text).parent for text in upward}
    origin = os.path.commonpath([*folders, *(file.parent for file in kinds)])
    for path in sorted(study.other_paths):
        if path.exists() and not any(file.is_relative_to(path) for file in [*kinds, working]):
            warnings.warn(
                f"an experiment names {path}, which no plugin declared as an input; if the runs "
                "read it, add it with --include",
                stacklevel=1,
            )

    def member(path: str | Path) -> str:
        return os.path.normpath(Path(FILES, os.path.relpath(path, origin)))

    def portable(text: str) -> str:
        return f"{ROOT}/{member(text)}" if isinstance(text, Location) else text

    files, runs = {}, []
    members: dict[str, Path | bytes] = {}
    for name, log, config in zip(_names(logs), logs, study.configs, strict=True):
        plugin_path = [*map(member, _plugin_folders(log, study))]
        runs.append(Run(name, plugin_path, builds(log), digest(log)))
        entries = places.with_texts(config, portable).items()
        text = "".join(f"{key} = {toml_value(value)}\n" for key, value in entries).encode()
        members[runs[-1].experiment] = text
        files[runs[-1].experiment] = File("experiment", hashlib.sha256(text).hexdigest(), True)
    for file, kind in kinds.items():
        held = not hashes_only or kind != "input" or file in included
        files[member(file)] = File(kind, finding.sha256(file), held)
        if held:
            members[member(file)] = file
    manifest = Manifest(
        riffle=sorted({log.provenance["host"]["version"] for log in logs}),
        python=platform.python_version(),
        packages=installed_packages(),
        origin=origin,
        working_folder=member(working),
        folders=sorted(map(member, folders)),
        files=files,
        runs=runs,
        unfinished=unfinished,
    )
    archive.write(output, {MANIFEST: manifest.encode()} | members)

    for name, own in files.items():
        if name.startswith(FILES):
            print(printable(f"  {own.kind:<14}{name}" + ("" if own.held else "  (its hash only)")))
    print(
        printable(
            f"{output}: {len(runs)} run{'s' * (len(runs) != 1)}, {output.stat().st_size:,} bytes"
        )
    )
    if measured := sum(run.digest.measured for run in runs):
        warnings.warn(
            f"in {measured} of the runs, costs, deadlines or skips came from the clock, so what "
            "depends on them cannot repeat; state the costs, or run on a trace",
            stacklevel=1,
        )

"""`riffle reproduce`: repeats a bundle's runs, and compares each with its digest."""

import os
import platform
import subprocess
import sys
import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from riffle import calls
from riffle.bundles import archive, finding, unpacking
from riffle.bundles.digests import differences, digest
from riffle.bundles.manifest import Manifest, Run, read_manifest
from riffle.bundles.packages import installed_packages
from riffle.bundles.study import builds
from riffle.bundles.unpacking import RUNS, listed
from riffle.errors import InputError
from riffle.launch import find_program
from riffle.log import Log
from riffle.terminal import printable, say

POLL_SECONDS = 0.02


def _warn_of_code(code: Sequence[str], folder: Path, agreed: bool) -> None:
    say(f"warning: this runs the bundle's code, with your rights: {listed(code)}")
    # Without a terminal there is nobody to ask, and the command itself is the consent.
    if agreed or not (os.isatty(0) and os.isatty(2)):
        return
    print(printable(f"You can read it in {folder} now. Run it? [y/N] "), end="", file=sys.stderr)
    sys.stderr.flush()
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("nothing was run; pass --yes to run the bundle's code")


def _warn_of_versions(manifest: Manifest, has_python: bool) -> None:
    version = subprocess.check_output([find_program(), "--version"], text=True).split()[-1]
    theirs, ours = {"Riffle": ", ".join(manifest.riffle)}, {"Riffle": version}
    if has_python:
        theirs |= {"Python": manifest.python, **manifest.packages}
        ours |= {"Python": platform.python_version(), **installed_packages()}
    unlike = [name for name in theirs if ours.get(name, theirs[name]) != theirs[name]]
    if others := [f"{name} is {ours[name]} (was {theirs[name]})" for name in unlike]:
        say(f"warning: versions differ from the bundle's: {listed(others)}")


def _execute(
    manifest: Manifest, folder: Path, plugin_path: Sequence[Path], jobs: int
) -> Generator[tuple[Run, int], None, None]:
    """Each run as it ends, with its exit status. What it prints is kept beside its log."""
    environment = {key: value for key, value in os.environ.items() if key != "RIFFLE_PLUGIN_PATH"}

    def start(run: Run) -> subprocess.Popen[bytes]:
        stem = folder / RUNS / run.name
        plugins = [*(folder / own for own in run.plugin_path), *map(finding.absolute, plugin_path)]
        options = [f"--output={stem}.h5", *(f"--plugin-path={own}" for own in plugins)]
        with Path(f"{stem}.txt").open("wb") as printed:
            return subprocess.Popen(
                [find_program().absolute(), "run", f"{stem}.toml", *options],
                cwd=folder / manifest.working_folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=printed,
            )

    waiting = deque(manifest.runs)
    at_work: dict[subprocess.Popen[bytes], Run] = {}
    try:
        while waiting or at_work:
            while waiting and len(at_work) < jobs:
                run = waiting.popleft()
                at_work[start(run)] = run
            ended = [process for process in at_work if process.poll() is not None]
            yield from ((at_work.pop(process), process.returncode) for process in ended)
            if not ended:
                time.sleep(POLL_SECONDS)
    finally:
        for process in at_work:
            process.terminate()


def _why_it_failed(status: int, printed: Path) -> str:
    said = printed.read_text(errors="replace").rpartition("riffle: ")
    if status > 0 and said[1]:
        first, *rest = said[2].strip().splitlines() or [""]
        return " ... ".join([first, *rest[-2:]])
    return f"it ended with status {status}; see {printed}"


def _causes(
    run: Run, log: Log, manifest: Manifest, folder: Path, changes: dict[str, str]
) -> list[str]:
    """What the run used that is not as it was."""
    inputs = {own["path"]: own["hash"] for own in log.provenance["inputs"]}
    used = {
        *inputs,
        *(own["path"] for own in log.provenance["plugins"]),
        str(folder / run.experiment),
    }
    causes = [change for name, change in changes.items() if str(folder / name) in used]
    bundled = {file.sha256 for file in manifest.files.values()}
    outside = [path for path in inputs if not Path(path).is_relative_to(folder)]
    causes += [
        f"the input {path} is not the bundle's" for path in outside if inputs[path] not in bundled
    ]
    # Installing Riffle changes its plugins' hashes, so they are only the last suspects.
    rebuilt = [name for name, own in builds(log).items() if run.builds.get(name) != own]
    return causes or [f"it used another build of {listed(rebuilt)}"] * bool(rebuilt)


def _compare(
    run: Run, status: int, manifest: Manifest, folder: Path, changes: dict[str, str]
) -> list[str]:
    """Clauses that say how it differs; none if it is the same."""
    path = folder / RUNS / f"{run.name}.h5"
    if status != 0 or not path.exists():
        return ["failed: " + _why_it_failed(status, path.with_suffix(".txt"))]
    log = Log(path)
    if not log.complete:
        return [f'failed: its log is "{log.status}"']
    found = [*differences(run.digest, digest(log, run.digest))]
    return found and found + _causes(run, log, manifest, folder, changes)


def _sameness(run: Run, log: Log) -> str:
    if calls.are_concurrent(log):
        return "the same in its answers, which are all that repeats with concurrent calls"
    return "the same" + ", apart from its measured costs" * run.digest.measured


def reproduce(
    bundle: Path,
    output: Path,
    inputs: Sequence[Path],
    plugin_path: Sequence[Path],
    jobs: int,
    agreed: bool,
) -> bool:
    """Whether every run came out the same, from the same files."""
    finding.require_existing([*inputs, *plugin_path])
    folder = output.resolve()
    with unpacking.new_folder(folder):
        archive.unpack(bundle, folder)
        manifest = read_manifest(folder, bundle)
        unpacking.fetch_inputs(manifest, folder, inputs, bundle)
        for name in (RUNS, manifest.working_folder, *manifest.folders):
            (folder / name).mkdir(parents=True, exist_ok=True)
        changes = unpacking.changed_files(manifest, folder)
        for change in changes.values():
            say(f"warning: {change}")
        for run in manifest.runs:
            unpacking.write_experiment(run, folder, folder / manifest.working_folder)
        code = unpacking.code_in(folder)
        _warn_of_versions(manifest, any(name.endswith(".py") for name in code))
        if code:
            _warn_of_code(code, output, agreed)

    same = 0
    with closing(_execute(manifest, folder, plugin_path, jobs)) as ended:
        for run, status in ended:
            found = _compare(run, status, manifest, folder, changes)
            same += not found
            verdict = "; ".join(found) or _sameness(run, Log(folder / RUNS / f"{run.name}.h5"))
            print(printable(f"{run.name}: {verdict}"), flush=True)
    print(
        printable(
            f"{same} of {len(manifest.runs)} runs are the same; the logs are in {output / RUNS}"
        )
    )
    if manifest.unfinished:
        print(f"The bundle leaves out the runs that had not finished: {manifest.unfinished}")
    if changes:
        print(printable(f"Not as bundled: {listed(list(changes.values()))}"))
    return same == len(manifest.runs) and not changes

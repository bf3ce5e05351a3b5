"""Makes a bundle ready to run in a new folder, and writes nowhere else."""

import json
import os
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from riffle import places
from riffle.bundles import finding
from riffle.bundles.manifest import FILES, ROOT, Manifest, Run
from riffle.bundles.study import is_path, leads_up
from riffle.errors import InputError

RUNS = "runs"
MOST_NAMED = 10


def listed(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """If the block fails, the folder is left as it was, so that the command can be repeated."""
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder; name a new one with -o")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for entry in folder.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        if not existed:
            folder.rmdir()
        raise


def fetch_inputs(manifest: Manifest, folder: Path, inputs: Sequence[Path], bundle: Path) -> None:
    """Copies those of which the bundle has only the hash. A link would let a plugin write there."""
    sources, missing = {}, []
    for name, file in manifest.files.items():
        if file.held:
            continue
        origin = Path(manifest.origin, os.path.relpath(name, FILES))
        path = str(origin if origin.is_absolute() else name)
        usual = [origin, bundle.absolute().parent, Path.cwd(), *finding.public_data()]
        for group in (inputs, usual):
            nearby = [*finding.candidates(path, group)]
            if found := finding.with_hash(file.sha256, nearby) or finding.namesake(name, nearby):
                sources[name] = found
                break
        else:
            missing.append(name)
    if missing:
        raise InputError(
            f"{bundle} has only the hash of {listed(missing)}; name the files, or a folder that "
            "has them, with --inputs"
        )
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)


def changed_files(manifest: Manifest, folder: Path) -> dict[str, str]:
    """A sentence for each file that is not the one that was bundled."""
    changes = {}
    for name, file in manifest.files.items():
        if not (folder / name).is_file():
            changes[name] = f"the {file.kind} {name} is missing"
        elif finding.sha256(folder / name) != file.sha256:
            changes[name] = f"the {file.kind} {name} has changed"
    return changes


def code_in(folder: Path) -> list[str]:
    """By the files themselves, since a bundle may say what it likes about them."""

    def is_code(path: Path) -> bool:
        with path.open("rb") as file:
            return path.suffix in (".py", ".pyc") or file.read(4) == b"\x7fELF"

    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return [str(path.relative_to(folder)) for path in files if is_code(path)]


def write_experiment(run: Run, folder: Path, working: Path) -> None:
    """Beside the run's log, with this folder's paths. `folder` is absolute."""
    try:
        text = (folder / run.experiment).read_text(encoding="utf-8")
        text = text.replace(ROOT, json.dumps(str(folder), ensure_ascii=False)[1:-1])
        config = tomllib.loads(text)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {run.experiment} ({error}); copy the bundle again") from None
    for value in places.texts_of(config):
        leaves = not finding.absolute(working / value).is_relative_to(folder)
        if leaves and (is_path(value) or leads_up(value)):
            raise InputError(
                f'{run.experiment} names "{value}", outside {folder}; make the bundle again'
            )
    (folder / RUNS / f"{run.name}.toml").write_text(text, encoding="utf-8")

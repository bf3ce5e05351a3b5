"""Finds, imports and reports on users' files, for the `python` filter and for Python plugins."""

import ast
import functools
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import CodeType, ModuleType
from urllib.parse import quote, unquote_to_bytes

from riffle.embedded import forks, visit
from riffle.errors import BadInput

OWN_FOLDERS = [Path(__file__).parent, Path(__file__).parent.with_name("plugin")]
EVENT_LOOP = f"{Path(traceback.__file__).with_name('asyncio')}/"

# Where the standard library ends in sys.path. boot.py or hosted.py sets it.
packages_start = 0
is_hosted = False
# For each file that was loaded under its own name.
_folder_of: dict[str, str] = {}
# The text of each file that was parsed and has not run yet.
_as_parsed: dict[str, bytes] = {}


class SourceLoader(importlib.machinery.SourceFileLoader):
    """Keeps no bytecode, so that what runs is what was hashed, even if the file is edited since."""

    def get_code(self, fullname: str) -> CodeType:
        text = _as_parsed.pop(self.path, None) or self.get_data(self.path)
        return self.source_to_code(text, self.path)


def parse(file: Path) -> ast.Module:
    try:
        text = file.read_bytes()
        tree = ast.parse(text, file)
    except (SyntaxError, ValueError, OSError) as error:
        shown = "".join(traceback.format_exception_only(error)).rstrip()
        raise BadInput(f"{file} cannot be read as Python; mend it:\n{shown}") from None
    _as_parsed[str(file)] = text
    return tree


def sources(file: Path, folder: Path) -> list[str]:
    """The file, and those under `folder` that its import statements reach, without running any."""
    found = [file]
    for source in found:
        for module in _imported_by(source, folder):
            for candidate in (module.parent / f"{module.name}.py", module / "__init__.py"):
                if candidate not in found and candidate.is_file():
                    found.append(candidate)
    return [str(source) for source in found]


def _imported_by(source: Path, folder: Path) -> Iterator[Path]:
    yield from (package for package in source.parents if folder in package.parents)
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level = min(getattr(node, "level", 0), len(source.parents))
            for alias in node.names:
                module = source.parents[level - 1] if level else folder
                for part in f"{getattr(node, 'module', '') or ''}.{alias.name}".split("."):
                    module /= part
                    yield module


class FinderByPath:
    """Imports a file whose own name is taken, such as test.py. The name that it gets spells its
    path, so that a worker process finds it too."""

    @staticmethod
    def name_of(file: Path) -> str:
        return f"{__name__}.{quote(os.fsencode(file)).replace('.', '%2E')}"

    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> importlib.machinery.ModuleSpec | None:
        package, _dot, path = name.rpartition(".")
        return _spec(name, os.fsdecode(unquote_to_bytes(path))) if package == __name__ else None


__path__: list[str] = []  # Python asks a finder only for what is inside a package.
sys.meta_path.append(FinderByPath)


@functools.cache
def load(file: Path, folder: Path) -> ModuleType:
    """Runs the file, once in a process. It can import its neighbours in `folder`, which hide
    installed packages but not the standard library."""
    _search_first(str(folder))
    sys.path_importer_cache[str(folder)] = importlib.machinery.FileFinder(
        str(folder),
        (importlib.machinery.ExtensionFileLoader, importlib.machinery.EXTENSION_SUFFIXES),
        (SourceLoader, [".py"]),
    )
    name = ".".join(file.relative_to(folder).with_suffix("").parts)
    try:
        if _is_imported_as(name, file):
            _folder_of[name] = str(folder)
            return sys.modules.get(name) or _run_as(name, file)
        module = _run_as(FinderByPath.name_of(file), file)
    except BadInput:
        raise
    except BaseException as error:
        raise BadInput(f"importing {file} failed:\n{explain(error)[0]}") from None
    # A worker process must take the plain name for the same file as this process does.
    if name in _folder_of:
        _search_first(_folder_of[name])
    return module


def _search_first(folder: str) -> None:
    if folder in sys.path[packages_start:]:
        sys.path.remove(folder)
    sys.path.insert(packages_start, folder)


def _is_imported_as(name: str, file: Path) -> bool:
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    return spec is not None and spec.origin == str(file)


def _spec(name: str, file: str) -> importlib.machinery.ModuleSpec | None:
    return importlib.util.spec_from_file_location(name, file, loader=SourceLoader(name, file))


def _run_as(name: str, file: Path) -> ModuleType:
    """As a script runs: without the import's lock, which a pool at its top level would wait for."""
    spec = _spec(name, str(file))
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    package, _, child = name.rpartition(".")
    if package:
        setattr(sys.modules[package], child, module)
    return module


def explain(error: BaseException) -> tuple[str, str | None]:
    """An exception's message; and the parameter at fault if it is bad input, otherwise None."""
    forks.end_child(error)
    if isinstance(error, KeyboardInterrupt | SystemExit) and (visiting := visit.current.get()):
        visiting.interrupt(error)
    if isinstance(error, BadInput):
        return _encodable(str(error)), str(error.parameter)
    report = traceback.TracebackException.from_exception(error)
    ours = (*map(str, OWN_FOLDERS), str(Path(importlib.__file__).parent), "<frozen ")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    while report.stack and report.stack[0].filename.startswith(EVENT_LOOP):
        del report.stack[0]
    text = "".join(report.format()).rstrip()
    if isinstance(error, ModuleNotFoundError) and not is_hosted:
        text += (
            f"\nRiffle took its packages from {sys.prefix}. Install this one there, or set "
            "RIFFLE_PYTHON_ENV to the folder of an environment that has it."
        )
    return _encodable(text), None


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def moment_at(seconds: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


def with_zone(moment: datetime) -> datetime:
    """As in tables, a time that names no zone is in UTC."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def seconds_of(moment: datetime) -> float:
    return with_zone(moment).timestamp()

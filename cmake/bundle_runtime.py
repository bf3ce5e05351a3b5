"""Copies what an installation needs from the conda environment that runs this script.

    bundle_runtime.py RUNTIME_FOLDER INSTALLED_FILE...

The folder gets a Python with the analysis packages, and every library of the environment that it or
the installed files load. Conda's binaries find each other by relative paths, so copies work as they
are.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ENVIRONMENT = Path(sys.prefix).resolve()
PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
WANTED = ["h5py", "pandas", "scipy", "matplotlib-base", "jinja2", "distributed", "pip"]
UNUSED = re.compile(r"/(tests?|idlelib|tkinter|config-3[^/]*)/|/_tkinter\.|\.a$")

Package = dict[str, Any]


def installed_packages() -> dict[str, Package]:
    records = (json.loads(path.read_text()) for path in ENVIRONMENT.glob("conda-meta/*.json"))
    return {record["name"]: record for record in records}


def python_files(packages: dict[str, Package]) -> set[str]:
    """The interpreter, and the modules of the wanted packages and of all that they depend on."""
    needed: set[str] = set()
    waiting = list(WANTED)
    while waiting:
        name = waiting.pop()
        if name in packages and name not in needed:
            needed.add(name)
            waiting += [dependency.split()[0] for dependency in packages[name]["depends"]]
    return {f"bin/{PYTHON}"} | {
        file
        for name in needed
        for file in packages[name]["files"]
        if file.startswith(f"lib/{PYTHON}/")
        and not UNUSED.search(file)
        and (ENVIRONMENT / file).is_file()
    }


def is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def libraries_of(files: Iterable[Path]) -> set[str]:
    """Those in the environment, by the names under which they are asked for."""
    search = {"LD_LIBRARY_PATH": str(ENVIRONMENT / "lib")}
    command: list[str | Path] = ["ldd", *filter(is_binary, files)]
    listing = subprocess.run(
        command, env=os.environ | search, capture_output=True, text=True, check=True
    ).stdout
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"cannot bundle {', '.join(sorted(set(missing)))}: not in {ENVIRONMENT}")
    found = (Path(path) for path in set(re.findall(r"=> (.+) \(0x", listing)))
    used = (path.parent.resolve() / path.name for path in found)
    return {str(path.relative_to(ENVIRONMENT)) for path in used if path.is_relative_to(ENVIRONMENT)}


def with_aliases(libraries: set[str]) -> set[str]:
    """ldd lists a library once, though it may be asked for by several names, as OpenBLAS is."""
    real = {(ENVIRONMENT / library).resolve() for library in libraries}
    aliases = {path for path in ENVIRONMENT.glob("lib/*.so.*") if path.resolve() in real}
    return libraries | {str(path.relative_to(ENVIRONMENT)) for path in real | aliases}


def copy(file: str, runtime: Path) -> None:
    source, target = ENVIRONMENT / file, runtime / file
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.count("/") == 1 and source.is_symlink():
        target.symlink_to(os.path.relpath(source.resolve(), source.parent))
    else:
        shutil.copy2(source, target)


def main(runtime: Path, installed: list[Path]) -> None:
    packages = installed_packages()
    files = python_files(packages)
    # Until the old copies are gone, the installed files would be found to load those.
    shutil.rmtree(runtime, ignore_errors=True)
    files |= with_aliases(libraries_of([*installed, *(ENVIRONMENT / file for file in files)]))
    for file in sorted(files):
        copy(file, runtime)
    (runtime / "bin" / "python3").symlink_to(PYTHON)
    (runtime / "CONTENTS.tsv").write_text(
        "conda-forge package\tversion\tlicence\n"
        + "".join(
            f"{name}\t{package['version']}\t{package.get('license', '')}\n"
            for name, package in sorted(packages.items())
            if not files.isdisjoint(package["files"])
        )
    )
    print(f"-- Bundled: {len(files)} files in {runtime}")


if __name__ == "__main__":
    staged = os.environ.get("DESTDIR", "")
    main(Path(sys.argv[1]), [Path(staged + file) for file in sys.argv[2:]])

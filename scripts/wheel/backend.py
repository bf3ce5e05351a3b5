"""Builds the wheel, for pip and as `python backend.py FOLDER`. It imports no other package."""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

WORKSPACE = Path(__file__).resolve().parent
ROOT = WORKSPACE.parent.parent
# The libstdc++ of GCC 12 first came with this.
PLATFORM = "manylinux_2_35_x86_64"
BUILD = """import sys
from scikit_build_core.build import build_wheel
build_wheel(sys.argv[1], {"cmake.define.RIFFLE_PYTHON_HEADERS": sys.argv[2]})
"""


def _run(*command: str | Path, environment: str = "default") -> None:
    # pip hides the packages of every Python through these.
    variables = {name: own for name, own in os.environ.items() if not name.startswith("PYTHON")}
    variables |= {"RIFFLE_WORKSPACE": str(WORKSPACE), "RIFFLE_ENV": environment}
    subprocess.run(["sh", ROOT / "scripts/env", *command], cwd=ROOT, env=variables, check=True)


def build_wheel(wheel_directory: str, *_: object, **__: object) -> str:
    manifest = tomllib.loads((WORKSPACE / "pixi.toml").read_text(encoding="utf-8"))
    headers: list[Path] = []
    for environment in ["default", *manifest["environments"]]:
        _run("true", environment=environment)
        headers += WORKSPACE.glob(f".pixi/envs/{environment}/include/python3.*")
    with tempfile.TemporaryDirectory() as name:
        plain, repaired = Path(name, "plain"), Path(name, "repaired")
        _run("python", "-c", BUILD, plain, ";".join(map(str, headers)))
        of_pyarrow = ("--exclude=libarrow.so.*", "--exclude=libparquet.so.*")
        options = (f"--plat={PLATFORM}", "--only-plat", f"--wheel-dir={repaired}", *of_pyarrow)
        _run("auditwheel", "repair", *options, *plain.glob("*.whl"))
        (wheel,) = repaired.glob("*.whl")
        Path(wheel_directory).mkdir(parents=True, exist_ok=True)
        Path(wheel_directory, wheel.name).write_bytes(wheel.read_bytes())
    return wheel.name


if __name__ == "__main__":
    print(Path(sys.argv[1], build_wheel(sys.argv[1])))

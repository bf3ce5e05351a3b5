"""The first script of the embedded interpreter. Each plugin that embeds Python runs it once."""

import importlib
import os
import site
import sys
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent.parent


def use_environment(folder: Path) -> None:
    """Takes the packages of a virtual or conda environment in the place of Riffle's own."""
    import json
    import subprocess

    from riffle.errors import BadInput

    ours = "{}.{}".format(*sys.version_info)
    remedy = (
        f"set RIFFLE_PYTHON_ENV to the folder of a virtual or conda environment of Python {ours}"
    )
    python = folder / "bin" / "python"
    question = (
        "import json, site, sys; print(json.dumps([sys.version_info, site.getsitepackages()]))"
    )
    try:
        answer = subprocess.check_output([python, "-I", "-c", question], stdin=subprocess.DEVNULL)
        version, package_folders = json.loads(answer.splitlines()[-1])
    except (OSError, subprocess.CalledProcessError, ValueError, IndexError) as error:
        raise BadInput(f"cannot run {python}; {remedy}") from error
    if (theirs := "{}.{}".format(*version)) != ours:
        raise BadInput(f"{folder} has Python {theirs}, but Riffle was built with {ours}; {remedy}")
    sys.executable = str(python)
    sys.prefix = sys.exec_prefix = str(folder)
    for packages in package_folders:
        site.addsitedir(packages)
    site.setquit()
    if (folder / "conda-meta").is_dir():
        follow_links_to_libraries()


def follow_links_to_libraries() -> None:
    """Conda's PyTorch opens a library through a link, and leaves its neighbours to the search path
    of that environment's `python`. Opened by its real path, it finds them itself."""
    import ctypes

    def open_real(library: ctypes.CDLL, name: Any, *rest: Any, **options: Any) -> None:
        is_path = isinstance(name, str) and "/" in name
        open_as_named(library, os.path.realpath(name) if is_path else name, *rest, **options)

    open_as_named = ctypes.CDLL.__init__
    ctypes.CDLL.__init__ = open_real  # type: ignore[assignment, method-assign]


sys.stdout = sys.stderr
if "riffle" not in sys.modules:
    # The one that came with this plugin, whichever other is installed. Workers inherit the path.
    sys.path.insert(0, str(PACKAGE.parent))
if not (user_code := importlib.import_module("riffle.embedded.user_code")).packages_start:
    end_of_standard_library = len(sys.path)
    if chosen := os.environ.get("RIFFLE_PYTHON_ENV"):
        use_environment(Path(chosen).expanduser().absolute())
    else:
        site.main()
    vars(user_code)["packages_start"] = end_of_standard_library

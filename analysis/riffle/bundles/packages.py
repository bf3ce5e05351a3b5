"""The Python packages that filters and plugins would get here."""

import os
import sys
from importlib.metadata import distributions
from pathlib import Path


def installed_packages() -> dict[str, str]:
    """Each one's version, by its name."""
    folders = sys.path
    if chosen := os.environ.get("RIFFLE_PYTHON_ENV"):
        folders = [folder for folder in os.environ.get("PYTHONPATH", "").split(":") if folder]
        folders += map(str, Path(chosen).expanduser().glob("lib/python*/site-packages"))
    # In reverse, so that the one that would be imported comes last.
    found = [package.metadata for package in distributions(path=folders[::-1])]
    return dict(sorted({p["Name"].lower(): p["Version"] for p in found if "Name" in p}.items()))

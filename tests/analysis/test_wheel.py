"""The wheel of the analysis package."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from support.made_logs import make_log


@pytest.fixture(scope="module")
def folder(root, tmp_path_factory):
    """Holds a clean copy of the package in source/, and its wheel, unpacked, in site/."""
    folder = tmp_path_factory.mktemp("wheel")
    clutter = shutil.ignore_patterns("__pycache__", "*.egg-info", "build")
    source = shutil.copytree(root / "analysis", folder / "source", ignore=clutter)
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, source]
    subprocess.run(command, check=True, cwd=folder)
    (wheel,) = folder.glob("riffle-*-py3-none-any.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder


def files_of_the_package(parent):
    return {str(path.relative_to(parent)) for path in parent.glob("riffle/**/*.*")}


def test_the_wheel_has_the_whole_package(folder):
    files = files_of_the_package(folder / "source")
    assert "riffle/__init__.py" in files
    assert files <= files_of_the_package(folder / "site")


def test_the_wheel_holds_all_that_a_report_needs(folder, tmp_path):
    assert (folder / "site/riffle/py.typed").exists()
    report = [sys.executable, "-m", "riffle.report", make_log(tmp_path / "a.h5")]
    subprocess.run(report, check=True, cwd=folder / "site")
    assert "Cost over time" in (folder / "site/a.html").read_text()

"""The README's and the tutorial's commands run as written, and the reference is current."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support.shell import shell

# These tests run within `make test`, so its targets are only planned, which shows that they exist.
# The build is never configured again: from the stand-in's path, that would compile everything.
MAKE_WITHOUT_RECURSION = """#!/bin/sh
case " $* " in *" test "* | *" check "* | *" lint "* | *" clean "*) set -- --dry-run "$@" ;; esac
exec '{make}' --old-file=build/build.ninja "$@"
"""
REPLACE = """import pathlib, sys
old, new, file = *sys.argv[1:3], pathlib.Path(sys.argv[3])
assert old in file.read_text(), old
file.write_text(file.read_text().replace(old, new))
"""


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language} block"
    return found


def as_commands(language, block):
    """A diff is an edit that the reader makes by hand, to the one C++ file in the folder."""
    if language == "sh":
        return block
    commands = ""
    for hunk in block.split("...\n"):
        old, new = ("".join(re.findall(rf"^\{sign}(.*\n)", hunk, re.MULTILINE)) for sign in "-+")
        commands += f"{shlex.join([sys.executable, '-c', REPLACE, old, new])} *.cpp\n"
    return commands


@pytest.fixture
def follow(root, build, tmp_path):
    """Runs a page's commands in one shell, in a stand-in for the checkout."""
    checkout = tmp_path / "checkout"
    checkout.mkdir()
    for entry in root.iterdir():
        if entry.name not in ("build", "results") and entry.suffix not in (".h5", ".html"):
            (checkout / entry.name).symlink_to(entry)
    (checkout / "build").symlink_to(build)
    make = tmp_path / "make"
    make.write_text(MAKE_WITHOUT_RECURSION.format(make=shutil.which("make")))
    make.chmod(0o755)

    def run(page):
        script = "".join(as_commands(*block) for block in blocks(root / page, "(sh|diff)"))
        return shell(script, checkout, path=[tmp_path], HOME=str(tmp_path))

    return run


def test_the_readme(follow):
    assert "a-filada" in follow("README.md")


def test_the_tutorial(follow, cli, root, tmp_path):
    printed = follow("docs/tutorial.md")
    folder = tmp_path / "riffle-plugins/rate-gap"
    (shown,) = blocks(root / "docs/tutorial.md", "cpp")
    cli("new", "monitor", "rate-gap")
    assert shown == (tmp_path / "rate-gap/rate-gap.cpp").read_text()
    assert len(shown.splitlines()) <= 30
    assert "0 failed, 0 not run" in printed
    assert "rate-gap" in (folder / "report.html").read_text()

    for output in blocks(root / "docs/tutorial.md", "text"):
        for excerpt in output.split("...\n"):
            assert excerpt in printed
    tuned = (folder / "tuned.html").read_text()
    assert "judged on seeds 15 to 18" in tuned and "That lead could be chance" in tuned
    assert len(list((folder / "elsewhere/runs").glob("*.h5"))) == 56


def test_the_reference_is_current(root, build, tmp_path):
    fresh = tmp_path / "reference.md"
    command = [sys.executable, root / "scripts/reference.py", build / "bin/riffle", fresh]
    subprocess.run(command, check=True)
    assert (root / "docs/reference.md").read_text() == fresh.read_text(), "run `make reference`"

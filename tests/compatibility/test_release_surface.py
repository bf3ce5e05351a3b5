"""Every name of release 0.1 is still there, and means what it meant."""

import json
import subprocess

import pytest
from compatibility import surface
from compatibility.comparison import losses
from compatibility.release import FROZEN


def frozen_lines(name):
    return (FROZEN / "surface" / name).read_text().split()


def test_the_frozen_files_are_unchanged():
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=FROZEN, check=True)


@pytest.mark.parametrize("area", surface.AREAS)
def test_nothing_was_removed_or_changed(build, area):
    then = json.loads((FROZEN / f"surface/{area}.json").read_text())
    lost = list(losses(then, surface.AREAS[area](build)))
    assert not lost, "\n".join(["Users of release 0.1 rely on these:", *lost])


def test_the_installed_paths_are_there(build):
    assert [path for path in frozen_lines("paths.txt") if not (build / path).exists()] == []


@pytest.mark.parametrize("target", frozen_lines("make-targets.txt"))
def test_a_make_target_has_something_to_do(root, target):
    plan = surface.output("make", "-C", root, "--dry-run", target, MAKEFLAGS="", LC_ALL="C")
    assert "Nothing to be done" not in plan and "is up to date" not in plan


@pytest.mark.parametrize(
    ("then", "added", "broken"),
    [
        ({"a": 1}, {"a": 1, "b": 2}, {"b": 1}),
        ({"a": {"b": 1}}, {"a": {"b": 1, "c": 2}}, {"a": {"b": 2}}),
        ({"includes": ["a", "b"]}, {"includes": ["c", "b", "a"]}, {"includes": ["a", "c"]}),
        ({"requires": ["a"]}, {"requires": []}, {"requires": ["a", "b"]}),
        ({"positions": ["a", "b"]}, {"positions": ["a", "b", "c"]}, {"positions": ["a", "c", "b"]}),
        ({"lowest": 1}, {"lowest": None}, {"lowest": 2}),
        ({"highest": None}, {"highest": None}, {"highest": 9}),
    ],
)
def test_the_comparison_allows_additions_alone(then, added, broken):
    assert list(losses(then, added)) == []
    assert len(list(losses(then, broken))) == 1

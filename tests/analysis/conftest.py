"""The package under test is the checkout's, and it starts the program that was built."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "analysis"))


@pytest.fixture
def notebook(build, tmp_path, monkeypatch):
    monkeypatch.setenv("RIFFLE_PROGRAM", str(build / "bin" / "riffle"))
    monkeypatch.chdir(tmp_path)

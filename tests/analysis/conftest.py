"""The package under test is the checkout's, and it starts the program that was built."""

import pytest


@pytest.fixture
def notebook(build, tmp_path, monkeypatch):
    monkeypatch.setenv("RIFFLE_PROGRAM", str(build / "bin" / "riffle"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def faulty_plugins(build, tmp_path):
    """A folder of its own, since other fixtures are libraries that the host must refuse."""
    folder = tmp_path / "plugins"
    folder.mkdir()
    (folder / "faulty.so").symlink_to(build / "tests/fixtures/faulty.so")
    return folder

"""Fixtures for the tests that drive the built program."""

import os
import subprocess
from pathlib import Path

import pytest
from support.paths import BUILD, ROOT

CTEST_SKIPPED = 77


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets. Keep such tests in files of their own: see below."""
    if not os.environ.get("RIFFLE_DATA"):
        pytest.skip("RIFFLE_DATA is not set")
    return Path(os.environ["RIFFLE_DATA"])


@pytest.fixture
def cli(tmp_path):
    """Runs `riffle ARGS` in the test's folder, and checks its exit status."""

    def run(*args, status=0, env=None, **options):
        done = subprocess.run(
            [BUILD / "bin" / "riffle", *map(str, args)],
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
            **options,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def pytest_sessionfinish(session, exitstatus):
    """A file whose tests were all skipped shows as skipped in CTest, not as passed."""
    stats = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and stats.get("skipped") and not stats.get("passed"):
        session.exitstatus = CTEST_SKIPPED

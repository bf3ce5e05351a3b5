import json

import pytest


@pytest.fixture
def run(cli, tmp_path):
    """Runs an experiment's text with these arguments, and returns the path of its log."""

    def run_text(text, *args):
        (tmp_path / "case.toml").write_text(text)
        cli("run", "case.toml", "-o", "case.h5", "--force", *args)
        return tmp_path / "case.h5"

    return run_text


@pytest.fixture
def orderers(cli):
    listed = json.loads(cli("plugins", "--json").stdout)
    names = [plugin["name"] for plugin in listed if plugin["role"] == "orderer"]
    assert "a-greedy" in names
    return names

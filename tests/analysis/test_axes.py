"""The axes of plugins that are given by path."""

import shutil

import pytest
import riffle
from support.batches import write_matrix


@pytest.fixture
def swept(cli, build, tmp_path):
    for folder, shipped in (("v1", "wilson"), ("v2", "cusum")):
        (tmp_path / folder).mkdir()
        shutil.copy(
            build / f"lib/riffle/plugins/monitors/{shipped}.so", tmp_path / folder / "mine.so"
        )

    def run(matrix):
        write_matrix(tmp_path, matrix, 'strategy = { monitors = [{ plugin = "v1/mine.so" }] }')
        cli("batch", "e.toml", "-o", "out")
        return riffle.open_runs(tmp_path / "out")

    return run


def test_a_parameter_has_the_key_that_the_matrix_gave_it(swept):
    runs = swept('"strategy.monitors.mine.z" = [2, 3]')
    assert runs.axes == ["strategy.monitors.mine.z"]
    assert runs.where({"strategy.monitors.mine.z": 3}).logs == runs.logs[1:]


def test_a_file_goes_by_the_ending_that_tells_it_from_the_others(swept):
    runs = swept('"strategy.monitors.mine.plugin" = ["v1/mine.so", "v2/mine.so"]')
    assert runs.strategies == ["custom (plugin = v1/mine.so)", "custom (plugin = v2/mine.so)"]

"""A batch knows its runs again when its study has moved."""

import hashlib
import json
import shutil

import h5py
import pytest
import riffle
from support.batches import logs
from support.studies import rows, write_study


def batch(cli, study, *options):
    return cli("batch", study / "e.toml", "-o", study / "out", *options).stdout


@pytest.mark.parametrize("data", ["old/study/data", "stays"])
def test_nothing_is_redone_and_later_runs_join_the_earlier(cli, build, tmp_path, data):
    study = write_study(build, tmp_path / "old", tmp_path / data)
    experiment = study / "e.toml"
    experiment.write_text(experiment.read_text().replace(f"{study}/", ""))
    batch(cli, study)
    before = logs(study / "out")

    (tmp_path / "z").mkdir()
    home = (tmp_path / "old").rename(tmp_path / "z/new")
    study = (home / "study").rename(home / "renamed")
    assert "0 done now, 2 finished earlier" in batch(cli, study)
    assert logs(study / "out") == before

    assert "2 done now, 2 finished earlier" in batch(cli, study, "--set=matrix.seed=[1, 2]")
    runs = riffle.open_runs(study / "out")
    assert len({log.config["filters"]["big"]["folder"] for log in runs}) == 2
    assert runs.axes == []

    (study / "helpers/limits.py").write_text("LIMIT = 6\n")
    assert "0 finished, 2 to do" in batch(cli, study, "--dry-run")


def write_tables(folder, paths):
    for name in "ab":
        (folder / name).mkdir(parents=True)
        (folder / name / "rows.csv").write_text(rows())
    (folder / "e.toml").write_text(f"""
        workload.plugin = "table"
        filters.big = {{ test = "x > 12", cost = 1 }}
        queries.q = ["big"]
        matrix."workload.path" = {json.dumps(paths)}
        """)


def test_copies_of_a_file_in_one_matrix_stay_two_runs(cli, tmp_path):
    study = tmp_path / "old"
    write_tables(study, ["a/rows.csv", "b/rows.csv"])
    assert "2 done now" in batch(cli, study)
    assert riffle.open_runs(study / "out").axes == ["workload.path"]
    assert "0 done now" in batch(cli, study.rename(tmp_path / "new"))


def test_the_same_code_in_another_folder_of_the_study_is_another_run(cli, build, tmp_path):
    """It may load weights that lie beside it."""
    study = write_study(build, tmp_path, tmp_path)
    shutil.copytree(study, study / "other", ignore=shutil.ignore_patterns("other"))
    batch(cli, study)
    assert "0 finished" in batch(cli, study, "--dry-run", f"--set=filters.big.folder={study}/other")


def name_as_released(log):
    """Release 0.1 hashed the experiment with its paths, and the inputs in the order of theirs."""

    def sha256(text):
        return hashlib.sha256(text.encode()).hexdigest()

    with h5py.File(log) as file:
        config, provenance = file.attrs["config"], json.loads(file.attrs["provenance"])
    hashes = sorted({plugin["hash"] for plugin in provenance["plugins"]})
    files = sha256("".join(hashes + [own["hash"] for own in provenance["inputs"]]))
    released = sha256(f"0.1.0 1 {files} 1\n" + config.removeprefix("seed = 1\n"))[:16]
    log.rename(log.with_name(f"{log.name.rpartition('_')[0]}_{released}.h5"))


def test_the_logs_of_release_0_1_count_in_their_place_and_after_each_move(cli, build, tmp_path):
    study = write_study(build, tmp_path / "a", tmp_path / "m")
    batch(cli, study)
    for log in [*study.glob("out/runs/*.h5")]:
        name_as_released(log)
    before = logs(study / "out")
    for home in "azb":
        study = study.parent.rename(tmp_path / home) / "study"
        assert "0 done now, 2 finished earlier" in batch(cli, study)
        assert logs(study / "out") == before

    (tmp_path / "m/rows.csv").write_text(rows(changed=3))
    assert "0 finished, 2 to do" in batch(cli, study, "--dry-run")

"""`riffle bundle` and `riffle reproduce`, as a researcher who hands a study on would use them."""

import io
import json
import os
import pty
import shutil
import subprocess
import tarfile
from importlib.metadata import version

import h5py
import pytest
from riffle import Log
from riffle.bundles import digests
from support.batches import all_contents, write_matrix
from support.studies import rows, write_study

REPRODUCE = ("reproduce", "s.tar.gz", "-o", "again")


def members(path):
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def repack(path, contents, extra=()):
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, data in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for member in extra:
            archive.addfile(member)


def without_config(folder):
    return {name: {**log, "config": ""} for name, log in all_contents(folder).items()}


@pytest.fixture(scope="module")
def made(build, tmp_path_factory):
    """Two bundles of one study, of which nothing else is left but a copy of the logs."""
    folder = tmp_path_factory.mktemp("made")
    study = write_study(build, folder / "old/home", folder / "old/data")
    for command in (
        ["batch", "e.toml", "-o", "out"],
        ["bundle", "out", "-o", folder / "whole.tar.gz"],
        ["bundle", "out", "-o", folder / "light.tar.gz", "--hashes-only"],
    ):
        subprocess.run([build / "bin/riffle", *command], cwd=study, check=True)
    shutil.copytree(study / "out/runs", folder / "runs")
    shutil.rmtree(folder / "old")
    return folder


@pytest.fixture
def whole(made, tmp_path):
    return shutil.copy(made / "whole.tar.gz", tmp_path / "s.tar.gz")


def test_it_holds_what_the_runs_used_and_no_more(whole):
    held = members(whole)
    study = (
        "e.toml models.py helpers/__init__.py helpers/limits.py clock.py periods.py build/mine.so"
    )
    assert {name for name in held if name.startswith("files/")} == {
        "files/data/rows.csv",
        "files/home/shared/parity.py",
        *(f"files/home/study/{name}" for name in study.split()),
    }
    manifest = json.loads(held["bundle.json"])
    assert manifest["riffle"] == ["0.1.0"]
    assert manifest["packages"]["numpy"] == version("numpy")


def test_it_is_reproduced_after_the_original_is_gone(cli, made, whole, tmp_path):
    folder = tmp_path / 'a "new" place'
    done = cli("reproduce", whole, "-o", folder, stdin=subprocess.DEVNULL)
    assert done.stdout.count(": the same\n") == 2
    assert without_config(folder) == without_config(made / "runs")
    assert "with your rights" in done.stderr
    assert "mine.so" in done.stderr and "limits.py" in done.stderr
    assert set(tmp_path.iterdir()) == {whole, folder}
    assert not (made / "old").exists()
    assert "not an empty folder" in cli("reproduce", whole, "-o", folder, status=2).stderr


def test_at_a_terminal_it_asks_first(build, whole, tmp_path):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    command = [build / "bin/riffle", *REPRODUCE]
    done = subprocess.run(command, cwd=tmp_path, stdin=terminal, stderr=terminal, check=False)
    assert done.returncode == 2
    assert b"Run it?" in os.read(keyboard, 10_000)
    assert not (tmp_path / "again").exists()


def test_inputs_that_it_lacks_are_asked_for_and_checked(cli, made, tmp_path):
    shutil.copy(made / "light.tar.gz", tmp_path / "s.tar.gz")
    assert "files/data/rows.csv" not in members(tmp_path / "s.tar.gz")
    assert "only the hash of files/data/rows.csv" in cli(*REPRODUCE, status=2).stderr
    (tmp_path / "renamed.csv").write_text(rows())
    cli(*REPRODUCE, "--inputs", "renamed.csv")

    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/rows.csv").write_text(rows(changed=127))
    shown = cli("reproduce", "s.tar.gz", "-o", "other", "--inputs", "mine", status=1).stdout
    for line in shown.splitlines()[:2]:
        assert "first differs at item 127;" in line
        assert "its answers differ; the input files/data/rows.csv has changed" in line


def test_a_changed_plugin_is_named_even_if_the_runs_are_the_same(cli, whole):
    held = members(whole)
    held["files/home/study/build/mine.so"] += b"rebuilt"
    repack(whole, held)
    shown = cli(*REPRODUCE, status=1).stdout
    assert "2 of 2 runs are the same" in shown
    assert "the plugin files/home/study/build/mine.so has changed" in shown


def test_only_the_run_that_a_changed_module_touches_differs(cli, whole):
    repack(whole, members(whole) | {"files/home/study/periods.py": b"SCALE = 8\n"})
    built, script = sorted(cli(*REPRODUCE, status=1).stdout.splitlines()[:2])
    assert built.endswith(": the same")
    assert "first differs at item 40;" in script
    assert "answers are the same; the Python file files/home/study/periods.py has changed" in script


def test_another_build_of_a_shipped_plugin_is_named(cli, build, tmp_path):
    write_matrix(tmp_path, 'strategy = ["a-filada"]')
    cli("batch", "e.toml", "-o", "out")
    cli("bundle", "out", "-o", "s.tar.gz")
    held = members(tmp_path / "s.tar.gz")
    manifest = json.loads(held["bundle.json"])
    (run,) = manifest["runs"]
    run["builds"]['the monitor "wilson"'] = run["digest"]["columns"]["decisions/item"] = "earlier"
    repack(tmp_path / "s.tar.gz", held | {"bundle.json": json.dumps(manifest).encode()})
    assert 'it used another build of the monitor "wilson"\n' in cli(*REPRODUCE, status=1).stdout


def test_a_run_that_fails_is_not_the_same(cli, whole):
    repack(whole, members(whole) | {"files/home/study/periods.py": b"import no_such_package\n"})
    built, script = sorted(cli(*REPRODUCE, status=1).stdout.splitlines()[:2])
    assert built.endswith(": the same")
    assert ": failed: " in script and "no_such_package" in script


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("files/../../escaped", tarfile.REGTYPE),
        ("{outside}/escaped", tarfile.REGTYPE),
        ("files/link", tarfile.SYMTYPE),
        ("files/link", tarfile.LNKTYPE),
    ],
)
def test_a_member_that_leads_outside_is_refused(cli, whole, tmp_path, name, kind):
    member = tarfile.TarInfo(name.format(outside=tmp_path))
    member.type, member.linkname = kind, str(tmp_path)
    repack(whole, members(whole), [member])
    assert member.name in cli(*REPRODUCE, status=2).stderr
    assert list(tmp_path.iterdir()) == [whole]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"folders": ["files/../../escaped"]}, "outside it"),
        ({"working_folder": "/"}, "outside it"),
        ({"runs": []}, "no sound bundle.json"),
        ({"files": 3}, "no sound bundle.json"),
        ({"format_version": 2}, "format_version 2"),
    ],
)
def test_a_bad_manifest_is_refused(cli, whole, tmp_path, change, message):
    held = members(whole)
    repack(
        whole, held | {"bundle.json": json.dumps(json.loads(held["bundle.json"]) | change).encode()}
    )
    assert message in cli(*REPRODUCE, status=2).stderr
    assert list(tmp_path.iterdir()) == [whole]


def test_a_bundle_that_is_cut_short_is_refused(cli, whole):
    os.truncate(whole, whole.stat().st_size // 2)
    assert "cut short" in cli(*REPRODUCE, status=2).stderr


WRITER = """
from pathlib import Path
from riffle.plugin import Monitor, param

class Writer(Monitor):
    note: str = param("", "Where to write")

    def item_ends(self, run):
        Path(self.note).write_text("here")
"""


def test_output_paths_in_the_experiment_stay_in_the_folder(cli, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/writer.py").write_text(WRITER)
    note = tmp_path / "note.txt"
    head = 'limit = 5\nstrategy = { monitors = [{ plugin = "writer.py" }] }'
    write_matrix(tmp_path / "study", f'"strategy.monitors.writer.note" = ["{note}"]', head)
    cli("batch", "study/e.toml", "-o", "study/out")
    assert "no plugin declared" in cli("bundle", "study/out", "-o", "s.tar.gz").stderr
    note.unlink()
    cli(*REPRODUCE)
    assert (tmp_path / "again/files/note.txt").exists()

    for path in (str(note), "../../../note.txt"):
        held = members(tmp_path / "s.tar.gz")
        edited = {
            n: text.replace(b"${BUNDLE}/files/note.txt", path.encode()) for n, text in held.items()
        }
        repack(tmp_path / "edited.tar.gz", edited)
        assert "outside" in cli("reproduce", "edited.tar.gz", "-o", "other", status=2).stderr
    assert not note.exists()


def test_a_moved_study_is_bundled_unless_a_file_has_changed(cli, build, tmp_path):
    study = write_study(build, tmp_path / "old", tmp_path / "old/study/data")
    (study / "plugins").mkdir()
    shutil.copy(study / "build/mine.so", study / "plugins")
    by_name = ("--set", 'matrix.strategy=["a-filada"]', "--plugin-path", study / "plugins")
    cli("batch", study / "e.toml", "-o", study / "out", *by_name)
    study = (tmp_path / "old").rename(tmp_path / "new") / "study"
    bundle = ("bundle", study / "out", "-o", "s.tar.gz")

    (study / "data/rows.csv").write_text(rows(changed=3))
    assert f"the input {study}/data/rows.csv has changed" in cli(*bundle, status=2).stderr
    (study / "data/rows.csv").write_text(rows())
    cli(*bundle, "--include", study / "build")
    assert {"files/study/e.toml", "files/study/build/notes.txt"} < set(
        members(tmp_path / "s.tar.gz")
    )
    assert "exists already" in cli(*bundle, status=2).stderr
    assert "part of the study" in cli(*bundle[:3], study / "e.toml", "--force", status=2).stderr

    shutil.rmtree(tmp_path / "new")
    cli(*REPRODUCE)
    (log,) = map(Log, tmp_path.glob("again/runs/*.h5"))
    used = {plugin["name"]: plugin["path"] for plugin in log.provenance["plugins"]}
    assert used["wilson"] == str(tmp_path / "again/files/study/plugins/mine.so")


def test_measured_costs_are_left_out_or_named_as_the_cause(cli, tmp_path):
    (tmp_path / "rows.csv").write_text(rows())
    names = [f"f{n}" for n in range(20)]  # All alike, so that only the clock orders them.
    filters = "".join(f"filters.{name}.test = 'x > 12'\n" for name in names)
    (tmp_path / "e.toml").write_text(f"""{filters}
        workload = {{ plugin = "table", path = "rows.csv" }}
        queries.q = {names}
        matrix.strategy = ["written", "riffle"]
        """)
    cli("batch", "e.toml", "-o", "out")
    assert "from the clock" in cli("bundle", "out", "-o", "s.tar.gz").stderr
    done = cli(*REPRODUCE, status=1)
    adaptive, fixed = sorted(done.stdout.splitlines()[:2])
    assert fixed.endswith(": the same, apart from its measured costs")
    assert "its answers are the same; costs, deadlines or skips came from the clock" in adaptive
    assert "code" not in done.stderr


@pytest.mark.parametrize(
    ("settings", "column", "place"),
    [
        ([], "items/cost", "at item 7"),
        (["workload.items=20000"], "items/cost", "within items 6 to 8"),
        (["log=windows", "window=100"], "windows/passes", "within items 700 to 799"),
        ([], "windows/seconds", None),
    ],
)
def test_a_digest_places_one_changed_value(cli, tmp_path, monkeypatch, settings, column, place):
    write_matrix(tmp_path, "")
    cli("run", "e.toml", "--strategy", "na", *(f"--set={setting}" for setting in settings))
    before = digests.digest(Log(tmp_path / "e-na.h5"))
    with h5py.File(tmp_path / "e-na.h5", "r+") as log:
        log[column][7 if place else 0] += 1
        log["windows/added_by_a_later_riffle"] = log["windows/start"][:]
    monkeypatch.setattr(digests, "BLOCK_VALUES", 999)
    found = [*digests.differences(before, digests.digest(Log(tmp_path / "e-na.h5"), before))]
    expected = [f"first differs {place}", f"unlike the bundle's in {column}"]
    assert found[:2] == (expected if place else [])

"""The page that `riffle report` writes, and what it refuses."""

import importlib
import sys

import h5py
import pytest
import riffle
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from riffle.report import sections
from support.made_logs import make_log
from support.pages import Page

SMALL = {"plugin": "synthetic", "items": 600, "filters": 12, "queries": 10, "popularity": (2, 4)}
ODD = '_<b>&"$\\frac{$ 名'


def test_a_batch_from_the_command_line(cli, notebook, tmp_path):
    matrix = {
        "strategy": ["gt", "na", "a-filada"],
        "strategy.monitors.wilson.z": [2, 4],
        "workload.changed": [0, 0.5],
        "seed": [1, 2],
    }
    runs = riffle.batch({"workload": SMALL, "matrix": matrix}, "out", jobs=1)
    before = [log.path.read_bytes() for log in runs]
    assert cli("report", "out", "--export", "paper").stdout == "out/report.html\n"
    assert before == [log.path.read_bytes() for log in runs]

    page = Page(tmp_path / "out/report.html")
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert {"Ranking", "Cost against each axis", "Detection", "Evaluation order"} <= set(
        page.headings
    )
    assert {"workload.changed", "False alarms per 1,000 items", "truth"} <= page.figure_texts()
    totals = []
    for log in runs.where(strategy="gt"):
        with h5py.File(log.path) as file:
            totals.append(file["items/cost"][:].mean())
    rank, _, count, cost, *_ = next(row for row in page.rows if row[1:3] == ["gt (oracle)", "4"])
    assert (rank, count) == ("\N{EN DASH}", "4")
    assert float(cost.split()[0]) == pytest.approx(sum(totals) / 4, rel=1e-3)
    assert (tmp_path / "paper/ranking.pdf").read_bytes().startswith(b"%PDF")
    assert {path.suffix for path in tmp_path.glob("paper/ranking.*")} == {
        ".csv",
        ".tex",
        ".pdf",
        ".svg",
    }


def test_names_stay_text_in_the_page_and_in_its_figures(notebook, tmp_path):
    (tmp_path / "rows.csv").write_text("x\n" + "1\n2\n" * 20)
    experiment = {
        "window": 10,
        "workload": {"plugin": "table", "path": "rows.csv"},
        "filters": {ODD: {"test": "x < 2", "cost": 1}},
        "queries": {ODD: [ODD]},
    }
    logs = [riffle.run(experiment | {"strategy": {"name": name}}) for name in ("plain", ODD)]
    page = Page(riffle.open_runs(logs).report("r.html", title=f"</title><script>{ODD}"))
    assert not {"script", "b"} & set(page.tags)
    assert any(ODD in row for row in page.rows)
    assert ODD in page.figure_texts()


def install_font(path, family, letters):
    """A font that draws each of the letters as a triangle."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 800))
    pen.lineTo((800, 0))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "triangle": pen.glyph()}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(letter): "triangle" for letter in letters})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family})
    font.setupOS2()
    font.setupPost()
    path.parent.mkdir(parents=True)
    font.save(path)


def test_a_name_gets_a_font_that_has_it_or_one_warning(cli, tmp_path):
    # Rare ideographs, so that no font of this machine is likely to have them.
    drawn, lacking = "\U00031348\U00031349", "\U00031346\U00031347"
    install_font(tmp_path / "share/fonts/triangles.ttf", "Triangles", drawn)
    make_log(tmp_path / "a.h5", cost_unit=drawn + lacking)
    importlib.import_module("matplotlib.font_manager")  # It saves its list, without that font.
    env = {"XDG_DATA_HOME": str(tmp_path / "share")}
    [warning] = cli("report", "a.h5", "--export", "paper", env=env).stderr.splitlines()
    assert warning.startswith(f'riffle: warning: no installed font has "{lacking}"')
    assert any(b"Triangles" in path.read_bytes() for path in tmp_path.glob("paper/*.pdf"))


def test_a_failed_run_says_so_and_shows_its_plugins_metrics(
    cli, notebook, faulty_plugins, tmp_path
):
    experiment = {"workload": SMALL, "strategy": {"monitors": [{"plugin": "thrower"}]}}
    with pytest.raises(riffle.RunError, match="out of ideas"):
        riffle.run(experiment, "a.h5", plugin_path=faulty_plugins)
    assert "not complete" in cli("report", "a.h5").stderr
    page = Page(tmp_path / "a.html")
    assert "only its first 250 items" in page.text and "out of ideas" in page.text
    assert "thrower/spent" in page.text and "Ranking" not in page.headings


@pytest.mark.parametrize("change", [{"items": 0}, {"items": 1, "filters": 1, "cost": (0, 0)}])
def test_runs_with_next_to_nothing_in_them(notebook, change):
    experiment = {
        "workload": SMALL | change,
        "matrix": {"strategy": ["gt", "filada"], "window": [8, 9]},
    }
    assert "4 complete runs" in Page(riffle.batch(experiment, jobs=1).report("r.html")).text


def test_a_new_file_is_a_new_section(tmp_path, monkeypatch):
    (tmp_path / "extra.py").write_text(
        "from riffle.report.blocks import Text\n"
        "TITLE, ORDER = 'Extra', 1\n"
        "def of_run(log, options):\n"
        "    yield Text(f'extra for {log.items}')\n"
    )
    monkeypatch.setattr(sections, "__path__", [*sections.__path__, str(tmp_path)])
    page = Page(riffle.open_runs(make_log(tmp_path / "a.h5")).report(tmp_path / "r.html"))
    del sys.modules["riffle.report.sections.extra"]
    assert page.headings[:2] == ["Overview", "Extra"] and "extra for 10" in page.text


def test_files_that_are_no_sound_logs_are_named(tmp_path):
    whole = make_log(tmp_path / "whole.h5").read_bytes()
    (tmp_path / "cut.h5").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "text.h5").write_text("item,cost\n")
    (tmp_path / "empty").mkdir()
    h5py.File(tmp_path / "other.h5", "w").close()
    make_log(tmp_path / "newer.h5", format_version=9)
    make_log(tmp_path / "trace.h5", format="riffle-trace")
    for name, message in {
        "cut.h5": "is truncated",
        "text.h5": "is not an HDF5 file",
        "other.h5": "not a Riffle log",
        "newer.h5": "has format_version 9",
        "trace.h5": '"riffle-trace"',
        "absent.h5": "does not exist",
        "empty": "holds no log",
    }.items():
        with pytest.raises(riffle.InputError, match=f"{name} .*{message}|{name} {message}"):
            riffle.open_runs(tmp_path / name)
    runs = riffle.open_runs(tmp_path, skip_unreadable=True)
    assert (len(runs), [p.status for p in runs.problems]) == (1, ["unreadable"] * 5)


def test_bad_input_has_status_2_and_costs_no_file(cli, tmp_path):
    whole = make_log(tmp_path / "a.h5").read_bytes()
    (tmp_path / "cut.h5").write_bytes(whole[:2000])
    refusal = cli("report", ".", status=2).stderr
    assert refusal.count("\n") == 1 and "cut.h5 is truncated" in refusal
    assert "--skip-unreadable" in refusal

    (tmp_path / "notes.html").write_text("mine")
    runs = riffle.open_runs(tmp_path / "a.h5")
    for name, options, message in [
        ("a.h5", {"force": True}, "cannot be the report"),
        ("notes.html", {}, "is not a report"),
        ("notes.html/r.html", {}, "is not a folder"),
        ("r.html", {"baseline": "best"}, "there are mine"),
        ("r.html", {"horizon": -1}, "at least 0"),
    ]:
        with pytest.raises(riffle.InputError, match=message):
            runs.report(tmp_path / name, **options)
    assert (tmp_path / "a.h5").read_bytes() == whole
    assert (tmp_path / "notes.html").read_text() == "mine"


def test_each_seed_is_shown_with_how_often_it_beat_the_baseline(tmp_path):
    for name, costs in {"gt": [2, 2, 2], "mine": [1, 1, 10], "cut": [3]}.items():
        for seed, cost in enumerate(costs, start=1):
            make_log(tmp_path / f"{name}{seed}.h5", [cost] * (9 + seed), strategy=name, seed=seed)
    rows = Page(riffle.open_runs(tmp_path).report(tmp_path / "r.html")).rows
    assert ["mine", "2 of 3", "1.00", "1.00", "10.00"] in rows
    assert ["cut", "0 of 1", "3.00", "\N{EN DASH}", "\N{EN DASH}"] in rows


def test_what_is_left_out_is_said_and_exported(tmp_path, monkeypatch):
    monkeypatch.setattr("riffle.report.page.MOST_ROWS", 2)
    monkeypatch.setattr("riffle.report.sections.seeds.MOST_SEEDS", 1)
    for name in "abc":
        for seed in (1, 2):
            make_log(tmp_path / f"{name}{seed}.h5", [1] * (9 + seed), strategy=name, seed=seed)
    text = Page(riffle.open_runs(tmp_path).report(tmp_path / "r.html", export=tmp_path)).text
    assert "Only the first 2 of 3 rows are here" in text
    assert "Only the first 1 of 2 seeds" in text
    assert "One run of 6" in text
    assert len((tmp_path / "seeds.csv").read_text().splitlines()) == 1 + 6

"""What the report and its figure say of monitors, where a simpler score would mislead."""

import io

import pandas as pd
import pytest
import riffle
from riffle import plots
from riffle.plots.style import render
from riffle.report.blocks import Caution, Options, Plot, Table, Text
from riffle.report.sections import monitors
from support.made_logs import make_log
from support.threshold_sweeps import sweep


class Section:
    def __init__(self, blocks):
        blocks = list(blocks)
        self.text = " ".join(block.text for block in blocks if isinstance(block, Text))
        self.cautions = " ".join(block.text for block in blocks if isinstance(block, Caution))
        self.tables = {block.name: block.shown for block in blocks if isinstance(block, Table)}
        self.figures = {block.name: block.figure for block in blocks if isinstance(block, Plot)}


def section(runs):
    return Section(monitors.of_batch(runs, Options()))


def legend(figure):
    return [text.get_text() for legend in figure.legends for text in legend.get_texts()]


def test_a_monitor_that_finds_only_the_easy_changes_does_not_win(tmp_path):
    sweep(tmp_path, [(0, 10, None), (4, 5, None)], family="easy")
    runs = sweep(tmp_path, [(0, 80, 80), (4, 40, 40)], family="thorough")
    assert runs.detection().groupby("family")["delay"].mean().idxmin() == "easy"
    found = section(runs)
    ranking = found.tables["monitor-ranking"].query("`False alarms` == '2'")
    assert list(ranking["Monitor"]) == ["watch in thorough", "watch in easy", "blind clock"]
    assert "At 2 false alarms in 1,000 items, watch in thorough is the quickest" in found.text
    assert "rests on about 0.5 false alarms in 1,000 items" in found.cautions
    assert (
        "puts watch in easy ahead of watch in thorough at changed = 1, by 5.5 items against "
        "40.5, because it leaves out the misses (50% against 0%). The restricted delay at 2 "
    ) in found.cautions


def test_a_monitor_that_is_quick_only_through_false_alarms_does_not_win(tmp_path):
    sweep(tmp_path, [(0, 200, 200), (40, 5, 5)], family="noisy")
    found = section(sweep(tmp_path, [(0, 80, 80), (4, 40, 40)], family="calm"))
    assert "watch in calm is the quickest" in found.text
    assert "because it ignores the false alarms (40 against 4 in 1,000 items)" in found.cautions


def test_an_honest_lead_gets_no_warning(tmp_path):
    sweep(tmp_path, [(0, 20, 20), (4, 10, 10)], family="quick")
    cautions = section(sweep(tmp_path, [(0, 80, 80), (4, 40, 40)], family="slow")).cautions
    assert not any(word in cautions for word in ("mean delay", "blind", "late", "in or out"))


def test_a_clock_in_step_with_the_changes_gets_a_warning(tmp_path):
    found = section(sweep(tmp_path, [(1, 0, None)], kind="all-changed"))
    assert "All changes of the runs at changed = 1 begin at item 500" in found.cautions


def test_a_lead_on_one_seed_names_no_winner(tmp_path):
    sweep(tmp_path, [(2, 10, 10)], family="a", seeds=[1])
    text = section(sweep(tmp_path, [(2, 90, 90)], family="b", seeds=[1])).text
    assert "do not set it apart from watch in b" in text and "quickest" not in text


def test_a_clock_that_misses_nothing_shows_no_skill_and_does_not_win(notebook):
    shadows = [{"plugin": "periodic", "every": 200, "shadow": True}]
    shadows += [
        {"plugin": "cusum", "id": f"cusum{h}", "threshold": h, "shadow": True} for h in (2, 5, 12)
    ]
    workload = {"plugin": "synthetic", "filters": 20, "queries": 20, "popularity": [1, 1]}
    experiment = {
        "log": "windows",
        "workload": workload,
        "strategy": {"updater": "frozen", "monitors": shadows},
        "matrix": {"workload.changed": [0, 0.8], "seed": [1, 2, 3, 4]},
    }
    runs = riffle.batch(experiment, "out", jobs=1)
    clock = runs.tradeoff().set_index("plugin").loc["periodic"]
    assert (clock["miss_rate"], clock["false_alarm_rate"]) == (0, 5)
    assert abs(clock["skill"]) < 0.15
    found = section(runs)
    assert "a blind clock would miss as few: periodic (shadow)" in found.cautions
    assert "in or out of step" not in found.cautions
    ranking = found.tables["monitor-ranking"].dropna(subset="Rank")
    assert ranking[["False alarms", "Monitor", "Alarms about"]].to_numpy().tolist() == [
        ["5", "cusum", "one filter"],
        ["5", "periodic", "all filters"],
    ]
    assert legend(found.figures["tradeoff"]) == ["periodic (all-changed)", "cusum", "blind clock"]


def test_a_correct_but_late_alarm_is_a_miss_and_not_false(tmp_path):
    changes, decisions = [(100, 0, 0), (900, 1, 0)], [(501, "changed", 0)]
    log = make_log(tmp_path / "a.h5", [1] * 1000, window=50, changes=changes, decisions=decisions)
    found = Section(monitors.of_run(riffle.open_log(log), Options()))
    (row,) = found.tables["detection"].to_dict("records")
    assert (row["Late"], row["False"], row["Missed"]) == (1, 0, 1)
    for cautions in (found.cautions, section(riffle.open_runs(log)).cautions):
        assert "1 signal named a changed filter only after the horizon of 400 items" in cautions
    assert "1 of 2 changes came too close" in found.text
    assert "1 of 1 scored change (100%) fell on filters that were hardly observed" in found.text
    assert "late" in legend(plots.cost_over_time(riffle.open_log(log)))


def test_without_quiet_runs_it_says_what_to_add_and_ranks_nothing(tmp_path):
    sweep(tmp_path, [(0, 10, 10), (0, 20, 20)], quiet=False, family="a")
    found = section(sweep(tmp_path, [(0, 90, 90)], quiet=False, family="b"))
    assert "no runs without a change" in found.cautions and "workload.changed" in found.cautions
    assert list(found.tables) == ["detection"]
    assert "quickest" not in found.text and "leads" not in found.text


def test_monitors_whose_rates_never_meet_are_not_ranked(tmp_path):
    sweep(tmp_path, [(1, 90, 90)], family="strict")
    found = section(sweep(tmp_path, [(10, 9, 9)], family="loose"))
    assert "Not ranked: watch in loose, watch in strict" in found.cautions
    assert "monitor-ranking" not in found.tables
    assert list(found.tables["monitors-unranked"]["Blind clock's"]) == ["49.5", "319.8"]


CHANGE, ALARM = [(20, 0, 0)], [(22, "changed", 0)]
BATCHES = {
    "no truth": [("", None, [])],
    "no change": [("a = 1", [], ALARM), ("a = 2", [], ALARM)],
    "silent": [("", CHANGE, [])],
    "censored": [("", [(499, 0, 0)], ALARM)],
    "mixed values": [(a, CHANGE, ALARM) for a in ("a = 1", "a = 'x'", "a = [1, 2]", "")],
}
FORMS = {
    "runs": lambda runs: runs,
    "nullable": lambda runs: runs.tradeoff().convert_dtypes(),
    "csv": lambda runs: pd.read_csv(io.StringIO(runs.tradeoff().to_csv(index=False))),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("batch", BATCHES)
def test_the_figure_takes_any_batch_in_any_form(tmp_path, batch, form):
    for place, (config, changes, decisions) in enumerate(BATCHES[batch]):
        path = tmp_path / f"{place}.h5"
        make_log(path, [1] * 500, config=config, changes=changes, decisions=decisions)
    figure = plots.tradeoff(FORMS[form](riffle.open_runs(tmp_path)))
    assert len(figure.axes) == (8 if batch == "mixed values" else 2)
    assert ("blind clock" in legend(figure)) == (not batch.startswith("no "))


@pytest.mark.parametrize(
    ("edit", "settings", "panels"),
    [
        (lambda table: table.assign(**{"workload.changed": [[0, 1], [1, 2]]}), (), 4),
        (lambda table: pd.read_csv(io.StringIO(table.to_csv())), (), 2),
        (lambda table: pd.concat([pd.DataFrame({0: [1, 2]}), table, table], axis=1), (), 4),
        (lambda table: table.set_index("family", drop=False), pd.Index(["strategy"]), 4),
    ],
)
def test_the_figure_takes_a_table_that_was_worked_on(tmp_path, edit, settings, panels):
    table = sweep(tmp_path, [(0, 80, 80), (4, 40, 40)]).tradeoff()
    assert len(plots.tradeoff(edit(table), settings).axes) == panels


def test_the_figure_draws_a_released_table_and_refuses_any_other(tmp_path):
    runs = sweep(tmp_path, [(0, 80, 80), (4, 40, 40)])
    released = runs.tradeoff().loc[:, :"miss_rate_high"]
    assert b"Mean delay" in render(plots.tradeoff(released, "workload.changed"), "svg")
    for wrong, cause in ((runs.tradeoff, "not method"), (runs.summary(), 'no column "plugin"')):
        with pytest.raises(riffle.InputError, match=cause):
            plots.tradeoff(wrong)
    for settings in (["shift"], 5):
        with pytest.raises(riffle.InputError, match="is not an axis"):
            plots.tradeoff(runs, settings)


def test_no_monitor_wins_while_a_filter_is_dead(tmp_path, monkeypatch):
    sweep(tmp_path, [(0, 200, 200), (40, 5, 5)], family="noisy")
    runs = sweep(tmp_path, [(0, 80, 80), (4, 40, 40)], family="calm")
    monkeypatch.setattr(runs, "dead_filters", lambda: ["judge"])
    found = section(runs)
    assert 'No monitor is ranked: "judge" failed on every call' in found.cautions
    assert "quickest" not in found.text and "monitor-ranking" not in found.tables

"""A replay against the live run, and traces that are not what they should be."""

import shutil

import h5py
import numpy as np
import pytest
from support.logs import table
from support.traced import REPLAY, SYNTHETIC, answers

PROBLEM = ["filters", "features", "queries", "edges", "guards", "needs"]
COURSE = ["items", "evaluations", "matches", "query_errors", "decisions"]


def assert_same_run(cli, folder, *options, also=()):
    logs = {name: folder / f"{name}.h5" for name in ("live", "replay")}
    for name in logs:
        cli("run", f"{name}.toml", "-o", f"{name}.h5", *options)
    assert len(table(logs["live"], "matches")["item"]) > 0
    for name in [*PROBLEM, *COURSE, *also]:
        live, replay = (table(log, name) for log in logs.values())
        if name in ("evaluations", "decisions"):  # a replay has no filter plugins before these
            for log, rows in zip(logs.values(), (live, replay), strict=True):
                labels = np.append(table(log, "plugins")["label"], b"calibration")
                rows["plugin"] = labels[rows["plugin"]]
        np.testing.assert_equal(replay, live, err_msg=name)


def replay_with(cli, folder, text, **options):
    (folder / "replay.toml").write_text(REPLAY + text)
    return cli("run", "replay.toml", "--force", "--answers", "-", **options)


@pytest.mark.parametrize("strategy", ["na", "filada", "a-filada"])
def test_features_guards_errors_and_varying_costs_replay_exactly(cli, folder, strategy):
    cli("record", "live.toml", "-o", "trace.h5")
    assert_same_run(cli, folder, "--strategy", strategy)
    assert len(table(folder / "replay.h5", "query_errors")["item"]) > 0


@pytest.mark.parametrize(
    "options",
    [("--strategy", "gt"), ("--strategy", "a-filada", "--set", "calibrate=100")],
)
def test_a_synthetic_stream_replays_with_its_truth(cli, folder, options):
    (folder / "live.toml").write_text("window = 20\n" + SYNTHETIC)
    cli("record", "live.toml", "-o", "trace.h5")
    with h5py.File(folder / "trace.h5") as trace:
        truth = [f"truth/{name}" for name in trace["truth"]]
    assert truth
    assert_same_run(cli, folder, *options, also=truth)


def test_which_queries_apply_is_kept(cli, folder):
    (folder / "live.toml").write_text('window = 20\n[workload]\nplugin = "turns"\n')
    cli("record", "live.toml", "-o", "trace.h5")
    assert_same_run(cli, folder)
    outcomes = table(folder / "trace.h5", "filter_outcomes")["outcome"]
    assert outcomes[:2].tolist() == [[0, 0, 4], [4, 1, 1]]


def test_the_windows_that_a_workload_ends_are_kept(cli, folder):
    overload = "[overload]\ndeadline = 15.0\n"
    (folder / "live.toml").write_text(overload + '[workload]\nplugin = "turns"\n')
    (folder / "replay.toml").write_text(overload + REPLAY)
    cli("record", "live.toml", "-o", "trace.h5")
    assert_same_run(cli, folder)
    shed = table(folder / "replay.h5", "items")["status"].reshape(3, 20).any(axis=1)
    assert shed.tolist() == [False, True, True]


def test_the_trace_is_as_documented(cli, folder):
    cli("record", "live.toml", "-o", "trace.h5", "--column", "note")
    with h5py.File(folder / "trace.h5") as trace:
        header = [trace.attrs[key] for key in ("format", "format_version", "status")]
        assert header == ["riffle-trace", 1, "complete"]
        assert trace.attrs["committed_items"] == 200
        assert trace["filter_outcomes/outcome"][[3, 4, 10]].tolist() == [
            [4, 1, 0, 4, 0],  # "third" is false, and blocks "low" and "city"
            [1, 1, 1, 1, 0],
            [2, 2, 1, 2, 0],  # both features fail
        ]
        assert trace["filter_outcomes/cost"][4].tolist() == [0.5, 0.25, 2, 1, 2]
        assert trace["feature_outcomes/outcome"][3].tolist() == [1, 4]
        assert trace["feature_outcomes/cost"][5].tolist() == [11, 7]
        assert trace["feature_values/real"][5, 0] == 5.5
        start, stop = trace["feature_values/text_stop"][4]
        assert trace["feature_text/byte"][start:stop].tobytes().decode() == "xxxxÅrhus"
        assert trace["column_values/type"][:2, 0].tolist() == [0, 4]


def test_new_thresholds_queries_and_columns(cli, folder):
    cli("record", "live.toml", "-o", "trace.h5", "--column", "note", "--column", "n")
    done = replay_with(
        cli,
        folder,
        """[filters]
        top = { test = "score >= 8", cost = 0.0 }
        named = { test = "note == 'é17'", cost = 1.0 }
        early = { test = "n < 30", cost = 1.0 }
        [queries]
        best = ["top", "third", "early"]
        one = ["named"]""",
    )
    found = {
        name: [a["item"] for a in answers(done) if name in a["matches"]] for name in ("best", "one")
    }
    assert found == {"best": [8, 19, 28, 29], "one": [17]}


def test_a_feature_that_a_guard_kept_from_running_is_an_error_not_a_false(cli, folder):
    cli("record", "live.toml", "-o", "trace.h5")
    done = replay_with(
        cli, folder, "[filters]\nx = { test = \"place contains 'x'\" }\n[queries]\nq = ['x']"
    )
    assert answers(done)[3]["errors"] == ["q"]
    assert 'the same "after"' in done.stderr


def test_measured_costs_are_replayed_as_recorded(cli, folder):
    (folder / "live.toml").write_text(
        '[workload]\nplugin = "table"\npath = "rows.csv"\n'
        '[filters]\nf = { test = "n > 5" }\n[queries]\nq = ["f"]'
    )
    cli("record", "live.toml", "-o", "trace.h5")
    cli("run", "replay.toml")
    with h5py.File(folder / "trace.h5") as trace:
        recorded = trace["filter_outcomes/cost"]
        assert (trace.attrs["cost_unit"], recorded.attrs["measured"]) == ("s", 1)
        assert table(folder / "replay.h5", "items")["cost"].tolist() == recorded[:, 0].tolist()


def test_an_empty_stream(cli, folder):
    cli("record", "live.toml", "-o", "trace.h5", "--set", "limit=0")
    assert answers(replay_with(cli, folder, "")) == []


def test_a_trace_cut_anywhere_is_refused(cli, folder):
    cli("record", "live.toml", "-o", "trace.h5")
    whole = (folder / "trace.h5").read_bytes()
    for size in (20, 1000, len(whole) // 2, len(whole) - 1):
        (folder / "trace.h5").write_bytes(whole[:size])
        assert "trace.h5 is damaged" in cli("run", "replay.toml", status=2).stderr
        assert (
            "trace.h5 is damaged" in cli("record", "live.toml", "-o", "trace.h5", status=2).stderr
        )
        assert (folder / "trace.h5").read_bytes() == whole[:size]
    assert not (folder / "replay.h5").exists()


def test_other_files_are_refused(cli, folder):
    cli("run", "live.toml")
    (folder / "empty").touch()
    with h5py.File(folder / "other.h5", "w") as other:
        other.attrs["format"] = [1.5, 2.5]
    for name in ("rows.csv", "empty", "other.h5", "live.h5"):
        shutil.copy(folder / name, folder / "trace.h5")
        assert "is not a trace" in cli("run", "replay.toml", status=2).stderr


def assign(name, index, value):
    return lambda trace: trace[name].__setitem__(index, value)


DAMAGE = {
    "format version 9": lambda trace: trace.attrs.modify("format_version", 9),
    "committed_items": lambda trace: trace.attrs.modify("committed_items", 150),
    "cut short": lambda trace: trace["filter_outcomes/outcome"].resize(199, axis=0),
    "no dataset /feature_values/real": lambda trace: trace.pop("feature_values/real"),
    "unknown outcome": assign("filter_outcomes/outcome", (7, 0), 9),
    "not finite": assign("feature_outcomes/cost", (7, 0), np.nan),
    "index out of range": assign("edges/filter", 0, 77),
    "out of order": assign("feature_values/text_stop", (7, 0), 1 << 40),
    "/feature_exact/byte is cut short": assign("feature_exact_values/exact_stop", (199, 1), 5),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_named(cli, folder, cause):
    cli("record", "live.toml", "-o", "trace.h5")
    with h5py.File(folder / "trace.h5", "r+") as trace:
        DAMAGE[cause](trace)
    assert cause in cli("run", "replay.toml", status=2).stderr

"""Which cells a [matrix] stands for, and the table that a batch ends with."""

import os
import statistics
import tomllib

import h5py
import pytest
from support.batches import cells, logs, write_matrix
from support.logs import contents, table

BATCH = ("batch", "e.toml", "-o", "out")


@pytest.fixture
def listed(cli, tmp_path):
    """The runs of a dry run."""

    def run(matrix, *options):
        write_matrix(tmp_path, matrix)
        lines = cli(*BATCH, "--dry-run", *options).stdout.splitlines()
        assert not (tmp_path / "out").exists()
        return [line.split("  ", 1)[1] for line in lines[:-1]]

    return run


def test_product_pairs_ranges_and_exclusions(listed):
    assert listed("""
        seed = { from = 1, to = 5, step = 2 }
        [[matrix.paired]]
        window = [10, 20]
        workload.items = [100, 200]
        [[matrix.exclude]]
        seed = [3, 5]
        "workload.items" = 200.0
        """) == [
        "seed = 1, window = 10, workload.items = 100",
        "seed = 1, window = 20, workload.items = 200",
        "seed = 3, window = 10, workload.items = 100",
        "seed = 5, window = 10, workload.items = 100",
    ]


def test_the_command_line_fixes_or_replaces_an_axis(listed):
    matrix = """
        strategy = ["na", "a-filada"]
        "strategy.monitors.wilson.z" = [2, 3]
        seed = [1, 2]
        exclude = [{ seed = 2, strategy = "a-filada" }]
        """
    assert listed(matrix, "--strategy", "na", "--set", "matrix.seed=[7, 8]") == [
        f'strategy = "na", strategy.monitors.wilson.z = 2, seed = {seed}' for seed in (7, 8)
    ]


def test_a_parameter_is_swept_beside_a_baseline_that_runs_once(cli, tmp_path):
    write_matrix(tmp_path, '"strategy.monitors.wilson.z" = [1, 3]\nstrategy = ["na", "a-filada"]')
    cli(*BATCH)
    na, loose, na_again, strict = cells(tmp_path / "out")
    assert na["log"] == na_again["log"]
    assert len(logs(tmp_path / "out")) == 3
    assert loose["values"] == {"strategy.monitors.wilson.z": 1, "strategy": "a-filada"}
    cli("run", "e.toml", "--strategy", "a-filada", "--set", "strategy.monitors.wilson.z=3")
    assert contents(tmp_path / "out" / strict["log"]) == contents(tmp_path / "e-a-filada.h5")


def own_axes(monitors, values):
    """A baseline, and strategies that each have an axis of their own."""
    strategies = "".join(
        f', {{ name = "s{m}", monitors = [{{ plugin = "wilson", id = "m{m}" }}] }}'
        for m in range(monitors)
    )
    axes = [f'"strategy.monitors.m{m}.z" = {{ from = 1, to = {values} }}' for m in range(monitors)]
    return "\n".join([f'strategy = ["na"{strategies}]', *axes])


def test_axes_that_a_cell_skips_do_not_count_towards_the_limit(cli, tmp_path):
    excluded = 'exclude = [{ "strategy.monitors.m0.z" = 1 }, { strategy = "s1", seed = 2 }]'
    write_matrix(tmp_path, f"{own_axes(12, 3)}\nseed = [1, 2]\n{excluded}")
    runs = 2 * (1 + 12 * 3) - 2 - 3
    assert f"{runs} runs in {runs} cells" in cli(*BATCH, "--dry-run").stdout
    write_matrix(tmp_path, own_axes(12, 3) + "\nseed = { from = 1, to = 2703 }")
    assert "would have 100011 or more" in cli(*BATCH, "--dry-run", status=2).stderr


def test_an_axis_reaches_into_the_tables_of_another(cli, tmp_path):
    monitors = '"strategy.monitors" = [[{ plugin = "wilson", id = "w" }], []]'
    write_matrix(tmp_path, f"strategy.monitors.w.z = [4]\n{monitors}")
    cli(*BATCH)
    found = []
    for cell in cells(tmp_path / "out"):
        with h5py.File(tmp_path / "out" / cell["log"]) as log:
            found.append(
                [m["z"] for m in tomllib.loads(log.attrs["config"])["strategy"]["monitors"]]
            )
    assert found == [[4], []]


def test_the_table_has_the_logs_figures_and_keeps_names_as_text(cli, tmp_path):
    write_matrix(tmp_path, r'strategy = [{ name = "../a\nb\u001b[2J" }]' + "\nseed = [1, 2, 3]")
    shown = cli(*BATCH).stdout
    paths = list((tmp_path / "out" / "runs").iterdir())
    costs = [table(path, "items")["cost"].mean() for path in paths]
    assert "\033" not in shown
    assert shown.splitlines()[1].split() == [
        r'"../a\u000ab\u001b[2J"',
        "3",
        f"{statistics.mean(costs):.4g}",
        f"{statistics.stdev(costs):.4g}",
        "0.0%",
        f"{statistics.mean(len(table(path, 'matches')['item']) for path in paths):.4g}",
        "0%",
    ]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ("seed = 1", "a list of at least one value"),
        ("seed = []", "a list of at least one value"),
        ("seed = { from = 5, to = 1 }", "at least 5"),
        ("seed = { from = 1 }", "a range such as"),
        ("sead = [1]", 'did you mean "seed"'),
        ('workload.items = [1]\n"workload.items" = [2]', "an axis twice"),
        ("paired = [{ seed = [1, 2], window = [5] }]", "equally long"),
        ("seed = [1]\nexclude = [{ sed = 1 }]", 'did you mean "seed"'),
        ('strategy = ["na", "gt"]\nexclude = [{ strategy = "gtt" }]', 'did you mean "gt"'),
        ("seed = [1]\nexclude = [{ seed = 1 }]", "every cell is excluded"),
        (
            'strategy = ["a-filada"]\n"strategy.monitors.wilsn.z" = [1]',
            'did you mean "strategy.monitors.wilson"',
        ),
        ('strategy = ["na", "a-filada"]\nstrategy_ = [1]', 'no key "strategy_"'),
        ('strategy = ["na", "a-filada"]\n"strategy.monitors.wilson.zz" = [1]', 'did you mean "z"'),
        ("window = [5, 0]", "in the cell window = 0"),
        # Only opening the workload shows this one.
        ('"queries.q" = [["f1"], ["f99"]]', 'e.toml:11: query "q": there is no filter "f99"'),
        ("seed = { from = 0, to = 9223372036854775807 }", "at most 100000 cells"),
        ("seed = { from = 1, to = 1000 }\nwindow = { from = 1, to = 101 }", "at most 100000 cells"),
    ],
)
def test_a_bad_matrix_is_refused_before_any_run(cli, tmp_path, matrix, message):
    write_matrix(tmp_path, matrix)
    assert message in cli(*BATCH, status=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "option", ["--jobs=0", "--shard=3/2", "--shard=1", "--shard=0/0", "--time-limit=1week"]
)
def test_a_bad_option_is_refused(cli, tmp_path, option):
    write_matrix(tmp_path, "")
    assert "must be" in cli(*BATCH, option, status=2).stderr


@pytest.mark.parametrize("path", ["-", "pipe"])
def test_an_input_that_can_be_read_only_once_is_refused(cli, tmp_path, path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "e.toml").write_text(f'workload = {{ plugin = "table", path = "{path}" }}')
    assert "save it in a file" in cli(*BATCH, status=2).stderr

"""Each stated limit is refused by name, under a cap on memory and processor time."""

import resource

import pytest

SYNTHETIC = 'strategy = "na"\n[workload]\nplugin = "synthetic"\nitems = 2\n'
CHAIN = "\n".join(f"f{i} = {{ after = 'f{i + 1}' }}" for i in range(5000))
BEYOND = {
    "filters": (lambda: SYNTHETIC + "filters = 100001", "from 1 to 100000"),
    "queries": (lambda: SYNTHETIC + "queries = 1e9", "from 1 to 1000000"),
    "edges": (
        lambda: SYNTHETIC + "filters = 100000\nqueries = 1000000\npopularity = 1000000",
        "at most 20000000",
    ),
    "window": (lambda: "window = 10000001\n" + SYNTHETIC, "from 1 to 10000000"),
    "guards": (lambda: f"{SYNTHETIC}filters = 5001\n[filters]\n{CHAIN}", "at most 1000 filters"),
    "entries": (
        lambda: SYNTHETIC + "[filters]\n" + "\n".join(f"f{i} = {{}}" for i in range(100_001)),
        "at most 100000 entries",
    ),
    "nested lists": (lambda: "a = " + "[" * 100_000, "nest"),
    "nested keys": (lambda: "a" + ".a" * 1_000_000 + " = 1", "nest"),
    "nested tables": (lambda: "[a" + ' . "a"' * 300_000 + "]", "nest"),
    "file": (lambda: "#" * (65 << 20), "at most 64 MiB"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("what", BEYOND)
def test_beyond_a_limit(cli, tmp_path, what):
    experiment, message = BEYOND[what]
    (tmp_path / "case.toml").write_text(experiment())
    assert message in cli("run", "case.toml", status=2, preexec_fn=capped).stderr


def test_at_the_limits(cli, tmp_path):
    sizes = "filters = 100000\nqueries = 1000000\npopularity = 10"
    (tmp_path / "case.toml").write_text(f"window = 10000000\n{SYNTHETIC}{sizes}")
    assert "100000 filters" in cli("run", "case.toml", preexec_fn=capped).stdout

"""A small race of experiments/batches, among the contenders that need no other environment."""

import os
import subprocess
import sys
import tomllib


def test_the_contenders_agree_on_reuters(root, build, data, tmp_path):
    command = [sys.executable, root / "experiments/batches/race.py", build / "bin/riffle", tmp_path]
    command += ["--part=reuters", "--items=12", "--only", "riffle", "single", "duckdb", "loop"]
    environment = os.environ | {"PYTHONPATH": f"{root / 'analysis'}:{root}"}
    printed = subprocess.check_output(command, env=environment, text=True)
    rows = [line.strip("| ").split(" | ") for line in printed.splitlines()[3:] if line]
    *_, batches, matches = zip(*rows, strict=True)
    assert [float(batch) > 1 for batch in batches] == [True, False, True, True]
    assert len(set(matches)) == 1 and int(matches[0]) > 0


def test_the_tweets_in_flight_are_the_same_job(root, data):
    plain, batched = (
        tomllib.loads((root / "experiments/text" / name).read_text())
        for name in ("tweets.toml", "tweets-in-flight.toml")
    )
    for key in ("workload", "filters", "queries"):
        assert plain[key] == batched[key]

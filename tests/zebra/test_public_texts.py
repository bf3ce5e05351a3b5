"""One shuffle of experiments/zebra/warm.toml, on the public data's own labels."""

import pytest
import riffle
from riffle import overload


# The last figure is the recall of the best of Zebra's classifiers at an ideal threshold, from a
# separate study.
@pytest.mark.parametrize(
    ("corpus", "rate", "triage_at_least", "zebra_near"),
    [
        ("imdb", 1, 0.87, 0.87),
        ("imdb", 4, 0.52, 0.30),
        ("tweets", 1, 0.87, 0.87),
        ("tweets", 4, 0.53, 0.53),
    ],
)
def test_recall(cli, root, data, tmp_path, corpus, rate, triage_at_least, zebra_near):
    fixed = [f"workload.path={data}/text/{corpus}.csv.gz", f"workload.rates=[{rate}]", "seed=1"]
    cli(
        "batch",
        root / "experiments/zebra/warm.toml",
        "-o",
        "runs",
        *(f"--set={one}" for one in fixed),
    )
    recall = overload.summary(riffle.open_runs(tmp_path / "runs")).set_index("strategy")["recall"]
    assert recall["shed-random"] == pytest.approx(1 / (1 + rate), abs=0.03)
    assert recall["zebra"] == pytest.approx(zebra_near, abs=0.1)
    assert recall["triage"] > max(triage_at_least, recall["zebra"])

"""One shuffle of experiments/zebra/warm.toml, on the public data's own labels."""

import pytest
import riffle
from riffle import overload


@pytest.mark.parametrize("corpus", ["imdb", "tweets"])
@pytest.mark.parametrize("rate", [1, 4])
def test_recall(cli, root, data, tmp_path, corpus, rate):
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
    assert recall["zebra"] > 1.4 * recall["shed-random"]
    assert recall["triage"] > max(0.52, recall["zebra"])

"""Our `page-hinkley` and `adwin` against River's, on the same outcomes."""

import math
import runpy
from functools import partial

import pytest
import riffle
from support.paths import ROOT

PEER = runpy.run_path(str(ROOT / "experiments/monitors/river_peer.py"))
PAIRS, alarms_of, our_alarms = PEER["PAIRS"], PEER["alarms_of"], PEER["our_alarms"]


class SlowAdwin:
    """ADWIN2 with each bucket's outcomes in a list. `forgets_all` is River's departure from it."""

    def __init__(self, forgets_all=False):
        self.forgets_all = forgets_all
        self.buckets, self.seen, self.drift_detected = [], 0, False

    def update(self, outcome):
        if self.drift_detected and self.forgets_all:
            self.buckets = []
        self.buckets.append([outcome])
        size = 1
        while len(places := [i for i, b in enumerate(self.buckets) if len(b) == size]) > 5:
            self.buckets[places[0]] += self.buckets.pop(places[1])
            size *= 2
        self.seen += 1
        self.drift_detected = False
        while self.seen % 32 == 0 and self.splits():
            self.buckets.pop(0)
            self.drift_detected = True

    def splits(self):
        n, total = sum(map(len, self.buckets)), sum(map(sum, self.buckets))
        variance, log_term = total / n * (1 - total / n), math.log(2 * math.log(n) / 0.002)
        older = passes = 0
        for bucket in self.buckets[:-1]:
            older, passes = older + len(bucket), passes + sum(bucket)
            m = 1 / (1 / older + 1 / (n - older))
            epsilon = math.sqrt(2 / m * variance * log_term) + 2 / (3 * m) * log_term
            if abs(passes / older - (total - passes) / (n - older)) > epsilon:
                return True
        return False


@pytest.fixture(scope="module")
def log(build, tmp_path_factory):
    monitors = [pair.ours for pair in PAIRS.values()]
    monitors.append(PAIRS["adwin"].ours | {"id": "each-shrink", "repeat": True})
    workload = {"plugin": "synthetic", "items": 2400, "filters": 10, "queries": 1, "popularity": 1}
    workload |= {"selectivity": [0.2, 0.8], "timing": "periodic", "every": 600, "changed": 0.7}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RIFFLE_PROGRAM", str(build / "bin/riffle"))
        patch.chdir(tmp_path_factory.mktemp("river"))
        return riffle.run(
            {"workload": workload, "strategy": {"orderer": "all", "monitors": monitors}}
        )


def test_page_hinkley_alarms_at_the_same_items(log):
    ours = our_alarms("page-hinkley", log)
    assert len(ours) >= 20
    assert ours == alarms_of(PAIRS["page-hinkley"].rivers, log)


def test_adwin_differs_only_in_that_river_empties_its_window_at_an_alarm(log):
    ours, rivers = our_alarms("each-shrink", log), alarms_of(PAIRS["adwin"].rivers, log)
    assert len(rivers) >= 20
    assert ours == alarms_of(SlowAdwin, log)
    assert rivers == alarms_of(partial(SlowAdwin, forgets_all=True), log)


def test_the_comparison_has_the_delays_that_the_analysis_gives(log):
    scored = riffle.detection.score(log).set_index("monitor")["restricted_delay"]
    assert list(PEER["compare"](log)["our delay"]) == [round(scored[name]) for name in PAIRS]

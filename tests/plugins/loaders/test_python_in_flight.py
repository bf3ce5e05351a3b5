"""Plugins written in Python, with several items in flight."""

import textwrap

import pytest
from support.python_calls import STRATEGY, write_case
from support.tabular import outcomes

FILTERS = """
def odd(n: list[int]): return [one % 2 for one in n]
def large(n: int): return n > 9
"""
ORDERER = """
class Mine(Orderer):
    interleaves = {}
    def start(self, run):
        self.item_in, self.resumed = [None] * run.in_flight, 0
    def item_begins(self, run):
        assert self.item_in[run.slot] is None
        self.item_in[run.slot] = self.current = run.item
    def item_resumes(self, run):
        self.current = self.item_in[run.slot]
        self.resumed += 1
    def pick(self, run):
        assert self.current == run.item
        return run.ready[0]
    def item_ends(self, run):
        assert self.current == run.item
        self.item_in[run.slot] = None
    def finish(self, run): print(len(self.item_in), "slots, resumed:", self.resumed >= 12)
"""
UPDATER = """
class Mine(Updater):
    def item_ends(self, run): print("ended", run.item)
"""


@pytest.fixture
def run(cli, tmp_path):
    def go(role, source, status=0):
        calls = {"odd": "calls.batch = 4", "large": "calls.concurrent = 4"}
        write_case(tmp_path, FILTERS, calls, rows=range(12))
        (tmp_path / "mine.py").write_text("from riffle.plugin import *" + textwrap.dedent(source))
        case = tmp_path / "case.toml"
        replaced = {"orderer": "written", "updater": "frozen"}[role]
        case.write_text(case.read_text().replace(STRATEGY, STRATEGY.replace(replaced, "mine.py")))
        done = cli("run", "case.toml", "--answers", "-", status=status)
        if status == 0:
            assert outcomes(done.stdout, calls) == {"odd": "FT" * 6, "large": "F" * 10 + "TT"}
        return done.stderr

    return go


def test_an_orderer_that_interleaves_keeps_each_items_state_in_its_slot(run):
    assert "8 slots, resumed: True" in run("orderer", ORDERER.format(True))


def test_one_that_does_not_say_so_is_refused(run):
    assert "picks for one item at a time" in run("orderer", ORDERER.format(False), status=2)


def test_an_updater_is_refused_only_if_it_picks(run):
    picks = UPDATER + "    def pick(self, run): return None"
    assert "picks for one item at a time" in run("updater", picks, status=2)
    assert "".join(f"ended {item}\n" for item in range(12)) in run("updater", UPDATER)

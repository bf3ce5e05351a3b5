"""The integer program that `clairvoyant` is checked against, on cases worked by hand."""

import importlib

import pytest

OUTCOMES = {"yes": True, "also": True, "too": True, "no": False, "nor": False}


@pytest.mark.parametrize(
    ("formulas", "fewest"),
    [
        ([["and", "yes", "also"]], 2),
        ([["and", "yes", "no", "nor"]], 1),
        ([["not", ["or", "no", "nor"]]], 2),
        ([["or", "yes", "too"], ["or", "also", "too"]], 1),
        ([["atleast", 2, "yes", "also", "too", "no"]], 2),
        ([["atleast", 2, "yes", "yes", "also"]], 1),
        ([["atleast", 3, "yes", "also", "no", "nor"], "too"], 3),
    ],
)
def test_the_fewest_evaluations(root, monkeypatch, formulas, fewest):
    monkeypatch.syspath_prepend(root)
    module = importlib.import_module("experiments.rules.cheapest_proof")
    assert module.cheapest_proof(formulas, OUTCOMES) == fewest

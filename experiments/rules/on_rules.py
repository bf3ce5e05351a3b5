"""Evaluations on SpamAssassin's rules: the strategies, the cheapest proof, and other engines."""

import json
import subprocess
import warnings
from argparse import Namespace
from collections.abc import Iterator

import numpy as np
import pandas as pd
import riffle

from experiments.rules.cheapest_proof import cheapest_proof
from experiments.rules.spamassassin import Rules, load

STRATEGIES = ["written", "na", "query-greedy", "riffle"]
LAST = 500
TARGET = 1.03


def checked_run(rules: Rules, strategy: str) -> riffle.Log:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*an estimate of the floor")  # a table gives the share
        log = riffle.run(rules.experiment(), strategy=strategy)
    matched = log.arrays("matches", ["query"])["query"]
    counts = np.bincount(matched, minlength=len(rules.matches))
    for (name, expected), found in zip(rules.matches.items(), counts, strict=True):
        if found != expected:
            raise riffle.RunError(f"under {strategy}, {name} has {found} matches, not {expected}")
    return log


def evaluations(options: Namespace) -> Iterator[tuple[str, pd.DataFrame]]:
    rules = load()
    logs = {name: checked_run(rules, name) for name in [*options.strategies, "clairvoyant"]}
    costs = {name: log.arrays("items", ["cost"])["cost"] for name, log in logs.items()}
    floor = costs["clairvoyant"]

    def row(name: str, cost: np.ndarray) -> list[str]:
        ratio = cost[-LAST:].mean() / floor[-LAST:].mean()
        verdict = f"{TARGET}: {'met' if ratio <= TARGET else 'missed'}" if name == "riffle" else "-"
        means = (f"{part.mean():.1f}" for part in (cost, cost[-LAST:]))
        return [f"`{name}`", *means, f"{ratio:.3f}", verdict]

    head = ["strategy", "all items", f"last {LAST}", "over `clairvoyant`", "target"]
    yield "evaluations", pd.DataFrame([row(*each) for each in costs.items()], columns=head)

    outcomes = rules.outcomes()
    sample = np.linspace(0, len(outcomes) - 1, options.sample, dtype=int)
    exact = np.array([cheapest_proof(rules.formulas.values(), outcomes[item]) for item in sample])
    proven = logs["clairvoyant"].arrays("metrics/clairvoyant/proven", ["share"])["share"][-1]
    checks = {
        "Rules with the file's number of matches, under each strategy": f"{len(rules.matches)}",
        "Items whose proof `clairvoyant` shows to be the cheapest": f"{proven:.1%}",
        "Sampled items on which it equals the integer program": (
            f"{np.sum(floor[sample] == exact)} of {len(sample)}"
        ),
        "Its evaluations over the integer program's, on those sampled": (
            f"{floor[sample].sum() / exact.sum():.4f}"
        ),
    }
    yield "checks", pd.DataFrame(checks.items(), columns=["check", "result"])


def rivals(options: Namespace) -> Iterator[tuple[str, pd.DataFrame]]:
    command = [options.rivals_python, "-m", "experiments.rules.rivals"]
    counts = json.loads(subprocess.check_output(command))
    rows = [[name, *(f"{each:.1f}" for each in calls)] for name, calls in counts.items()]
    yield "rivals", pd.DataFrame(rows, columns=["engine", "calls an item", "with a cache"])

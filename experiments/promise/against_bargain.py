"""Riffle and BARGAIN on one label at a time, given the same proxy's scores."""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import riffle
from BARGAIN import BARGAIN_PR, BARGAIN_R, Oracle, Proxy
from corpora import path_of, read
from numpy.typing import NDArray

from experiments.pages import fill_in, markdown

RECALL, CONFIDENCE = 0.9, 0.95
TRAINED_ON = 2000
BUDGETS = (250, 500, 1000, 2000, 4000, 8000)
# The corpus, the label, and how many of the texts that follow the proxy's own.
CASES = (
    ("reuters", "earn", None),
    ("reuters", "crude", None),
    ("goemotions", "admiration", None),
    ("reuters", "earn", 2000),
)


def scored(name: str, label: str, items: int | None) -> pd.DataFrame:
    """By naive Bayes on the first texts. Scores are ranks, as its chances round to 0 or 1."""
    table = read(path_of(name))
    words = [set(re.findall(r"[a-z]+", text.lower())) for text in table["text"]]
    counts: tuple[Counter[str], ...] = (Counter(), Counter())
    for own, truth in zip(words[:TRAINED_ON], table[label], strict=False):
        counts[truth].update(own)
    known = counts[0].keys() | counts[1].keys()
    odds = np.log((counts[0].total() + len(known)) / (counts[1].total() + len(known)))
    weights = {word: odds + np.log((counts[1][word] + 1) / (counts[0][word] + 1)) for word in known}
    scores = [sum(weights[word] for word in sorted(own & known)) for own in words[TRAINED_ON:]]
    rest = pd.DataFrame(
        {"score": scores, "label": table[label][TRAINED_ON:], "text": table["text"][TRAINED_ON:]}
    )[:items]
    return rest.assign(score=rest["score"].rank(method="first", pct=True))


class Scores(Proxy):  # type: ignore[misc]
    def get_preds_and_scores(self, _: Any, scores: NDArray[Any]) -> tuple[Any, Any]:
        return np.ones(len(scores)), scores


class Labels(Oracle):  # type: ignore[misc]
    def __init__(self, labels: NDArray[Any]) -> None:
        super().__init__()
        self.labels = labels

    def get_pred(self, _: Any, places: Sequence[int]) -> NDArray[Any]:
        self.preds_dict.update(dict.fromkeys(places))
        return self.labels[places]


def bargain(table: pd.DataFrame, seed: int, budget: int | None) -> tuple[float, float, float]:
    """The share of calls, recall and precision. With a budget, what it returns is then checked."""
    labels = table["label"].to_numpy()
    oracle, terms = Labels(labels), {"delta": 1 - CONFIDENCE, "target": RECALL, "seed": seed}
    if budget is None:
        method = BARGAIN_PR(Scores(), oracle, verbose=False, **terms)
    else:
        method = BARGAIN_R(Scores(), oracle, budget=budget, **terms)
    returned = list(method.process(table["score"].to_numpy()))
    paid = oracle.preds_dict.keys() | (set() if budget is None else set(returned))
    precision = labels[returned].mean() if budget is None else 1.0
    return len(paid) / len(table), labels[returned].sum() / labels.sum(), precision


def ours(
    table: pd.DataFrame, seeds: range, folder: Path, visible: list[str]
) -> Iterator[tuple[float, float, float]]:
    folder.mkdir(parents=True, exist_ok=True)
    table.to_csv(path := folder.resolve() / "scores.csv", index=False)
    experiment = {
        "visible": visible,
        "log": "windows",
        "workload": {"plugin": "table", "path": path},
        "filters": {"label": {"test": "label == 1", "cost": 1.0}},
        "queries": {"label": ["label"]},
        "promise": {"recall": RECALL, "confidence": CONFIDENCE},
        "matrix": {"seed": seeds},
    }
    for log in riffle.batch(experiment, folder / "runs", jobs=1):
        windows = log.table("windows", ["cost", "matches"]).sum()
        yield windows["cost"] / len(table), windows["matches"] / table["label"].sum(), 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--page", type=Path, help="to fill in")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    seeds = range(101, 101 + options.seeds)
    rows = []
    for number, (name, label, items) in enumerate(CASES):
        table = scored(name, label, items)
        riffles, with_text = (
            np.mean(
                list(ours(table, seeds, options.output / f"{number}-{len(seen)}", seen)), axis=0
            )
            for seen in (["score"], ["score", "text"])
        )
        by_budget = {
            budget: np.mean([bargain(table, seed, budget) for seed in seeds], axis=0)
            for budget in BUDGETS
        }
        best = min(BUDGETS, key=lambda budget: by_budget[budget][0])
        both = np.mean([bargain(table, seed, None) for seed in seeds], axis=0)
        rows.append(
            {
                "label": f"{name}: {label}",
                "matches": f"{table['label'].sum():,} of {len(table):,}",
                "Riffle": "{:.3f} ({:.3f})".format(*riffles),
                "with the text too": "{:.3f} ({:.3f})".format(*with_text),
                "`BARGAIN_R`, checked": "{:.3f} ({:.3f})".format(*by_budget[best]),
                "its sample": f"{best:,}",
                "`BARGAIN_PR`": "{:.3f} ({:.3f})".format(*both),
                "its precision": f"{both[2]:.3f}",
            }
        )
    print(markdown(pd.DataFrame(rows)))
    if options.page:
        fill_in(options.page, "bargain", pd.DataFrame(rows))


if __name__ == "__main__":
    main()

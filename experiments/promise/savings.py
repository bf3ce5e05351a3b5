"""What a promise saves on labelled corpora, with every default as it is shipped."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import riffle
from corpora import Experiment, corpus
from riffle.plots.of_promise import cost_against_recall

from experiments.label_queries import QUERIES
from experiments.pages import fill_in, markdown

RECALLS = [0.8, 0.9, 0.95, 0.99]
HEADLINE = 0.9


def cases(first_seed: int) -> Iterator[tuple[str, Experiment, bool]]:
    """Each with its name, and whether it is run at every recall."""
    reuters, emotions = corpus("reuters"), corpus("goemotions")
    for name, own in (("Reuters", reuters), ("GoEmotions", emotions)):
        yield f"{name}, all labels, pooled", own.experiment(own.labels(), "pooled"), True
        yield f"{name}, 8 commonest, each", own.experiment(own.labels(8), "each"), True
        yield f"{name}, all labels, each", own.experiment(own.labels(), "each"), False
    for seed in (first_seed, first_seed + 1, first_seed + 2):
        drawn = reuters.experiment(reuters.conjunctions(seed), "pooled")
        yield f"Reuters, {QUERIES} conjunctions (draw {seed}), pooled", drawn, False
    for name, own in (
        ("Tweets, 3 kinds of entity", corpus("tweets-entities")),
        ("Tweets, 3 sentiments", corpus("tweets", "label")),
        ("Amazon, 2 sentiments", corpus("amazon", "label")),
    ):
        yield f"{name}, each", own.experiment(own.labels(), "each"), False


def measure(experiment: Experiment, recalls: list[float], seeds: range, at: Path) -> pd.DataFrame:
    matrix = {"strategy": ["riffle", "skip-blind"], "promise.recall": recalls, "seed": seeds}
    brief = experiment | {"log": "windows"}
    promised = riffle.batch(brief | {"matrix": matrix}, at / "promised", jobs=1)
    exact = riffle.batch(brief | {"matrix": {"promise.recall": [1.0]}}, at / "exact", jobs=1)
    # The items are the same for every seed, which only tosses the coins, so one exact run serves.
    true = riffle.promise.recall(exact[0])["matches"]
    recalls_of = [riffle.promise.recall(log)["matches"] / true for log in promised]
    summary = riffle.promise.summary(promised)
    return summary.assign(
        saving=1 - summary["cost"] / exact.summary()["cost"][0],
        true_recall=[own.iloc[-1] for own in recalls_of],
        worst_query=[own.iloc[:-1].min() for own in recalls_of],
    )


def headline(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, own in runs[runs["promised"] == HEADLINE].groupby("case", sort=False):
        learned, blind = (own[own["family"] == family] for family in ("riffle", "skip-blind"))
        cost = 1 - learned["saving"]
        rows.append(
            {
                "queries": name,
                "`learned`": f"{cost.mean():.3f} ({cost.min():.3f} to {cost.max():.3f})",
                "`blind`": f"{1 - blind['saving'].mean():.3f}",
                "recall": f"{learned['true_recall'].mean():.3f}",
                "worst query": f"{learned['worst_query'].min():.3f}",
            }
        )
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--page", type=Path, help="to fill in; the figure goes beside it")
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    tables = []
    for number, (name, experiment, swept) in enumerate(cases(options.first_seed)):
        recalls = RECALLS if swept else [HEADLINE]
        tables.append(measure(experiment, recalls, seeds, options.output / str(number)))
        tables[-1] = tables[-1].assign(case=name, swept=swept)
    runs = pd.concat(tables, ignore_index=True)
    print(markdown(headline(runs)))
    figure = cost_against_recall(runs[runs["swept"]], ["case"])
    riffle.save(figure, options.output / "cost-by-recall.pdf")
    if options.page:
        fill_in(options.page, "savings", headline(runs))
        riffle.save(figure, options.page.with_suffix(".svg"))


if __name__ == "__main__":
    main()

"""The gate `learned` finds the matches by any kind of visible column, and minds the prices."""

import numpy as np
import pandas as pd
import pytest
from support.logs import table

ITEMS = 6000


@pytest.fixture
def run(cli, tmp_path):
    def run(frame, rest, file="rows.csv"):
        path = tmp_path / file
        frame.to_csv(path, index=False) if file.endswith("csv") else frame.to_parquet(path)
        (tmp_path / "case.toml").write_text(
            f"workload = {{ plugin = 'table', path = '{file}' }}\npromise.recall = 0.9\n{rest}"
        )
        done = cli("run", "case.toml", "--force")
        return table(tmp_path / "case.h5", "items")["cost"], done.stderr

    return run


def hints(kind, label, draw):
    noisy = label + 0.25 * draw.normal(size=ITEMS)
    vectors = 0.05 + 0.01 * (draw.normal(size=(ITEMS, 24)) + np.outer(label, draw.normal(size=24)))
    return {
        "text": np.where(noisy > 0.5, "a golden find", "just gravel"),
        "score": 1e6 * np.exp(-5 * noisy),
        "band": draw.choice([-1, 1], ITEMS) * (1.5 - noisy),
        "missing": np.where(noisy > 0.5, np.nan, 1),
        "list": list(vectors),
        "written list": [str(own.tolist()) for own in vectors],
        "printed array": [str(own) for own in vectors],
    }[kind]


ONE = "filters.f = { test = 'label == 1', cost = 1 }\nqueries.q = ['f']\n"


@pytest.mark.parametrize(
    "kind", ["text", "score", "band", "missing", "list", "written list", "printed array"]
)
def test_it_learns_from_a_column(run, kind):
    draw = np.random.default_rng(1)
    label = (draw.random(ITEMS) < 0.2).astype(int)
    frame = pd.DataFrame({"hint": hints(kind, label, draw), "label": label})
    file = "rows.parquet" if kind == "list" else "rows.csv"
    costs, _ = run(frame, "visible = ['hint']\n" + ONE, file)
    assert costs[ITEMS // 2 :].mean() < 0.55
    blind, warning = run(frame, ONE, file)
    assert blind[ITEMS // 2 :].mean() > 0.8
    assert "no column is visible" in warning


def test_it_recovers_when_words_change_their_meaning(run):
    label = (np.random.default_rng(2).random(2 * ITEMS) < 0.2).astype(int)
    said = np.where(np.arange(2 * ITEMS) < ITEMS, label, 1 - label)
    frame = pd.DataFrame({"hint": np.where(said, "gold", "gravel"), "label": label})
    costs, _ = run(frame, "visible = ['hint']\n" + ONE)
    assert costs[-ITEMS // 2 :].mean() < 0.5


@pytest.mark.parametrize(("others_need_it", "spared"), [(False, 0), (True, 1)])
def test_it_skips_what_is_dear_unless_another_query_pays_for_it(
    run, tmp_path, others_need_it, spared
):
    draw = np.random.default_rng(3)
    frame = pd.DataFrame((draw.random((ITEMS, 3)) < 0.3).astype(int), columns=["a", "b", "c"])
    run(
        frame,
        """promise.scope = 'pooled'
        filters.dear = { test = 'a < 2', cost = 10 }
        filters.cheap = { test = 'b == 1', cost = 1 }
        filters.middling = { test = 'c == 1', cost = 3 }
        queries.first = ['cheap', 'dear']
        queries.second = ['middling']
        """
        + "".join(f"queries.other{n} = ['dear']\n" for n in range(2 * others_need_it)),
    )
    skips = table(tmp_path / "case.h5", "recall")["skips"]
    assert skips[spared] > 2 * skips[1 - spared]

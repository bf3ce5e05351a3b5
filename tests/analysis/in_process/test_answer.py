"""riffle.answer and riffle.stream: the rows, the filters and the keys that they take."""

import asyncio
import datetime
import functools
import itertools
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import riffle
from riffle.plugin import Gate, Monitor, Orderer, param
from support.logs import contents, table

FILTERS = {"slow": "speed < 50", "rude": lambda note: "!" in note}
QUERIES = {"both": ["slow", "rude"], "either": "slow or rude"}


def expected(cars):
    slow, rude = cars["speed"] < 50, cars["note"].str.contains("!")
    return pd.DataFrame({"both": slow & rude, "either": slow | rude})


def with_type(cars, kind):
    return pa.table({"speed": cars["speed"], "note": pa.array(list(cars["note"]), kind)})


FORMS = {
    "categories": lambda cars: cars.astype({"note": "category", "speed": "Int32"}),
    "string views": lambda cars: with_type(cars, pa.string_view()),
    "views in a dictionary": lambda cars: with_type(cars, pa.string()).set_column(
        1,
        "note",
        pa.DictionaryArray.from_arrays(
            pa.array(cars["note"] != "hello").cast(pa.uint32()),
            pa.array(["hello", "go away!"], pa.string_view()),
        ),
    ),
    "slices": lambda cars: pa.concat_tables([pa.table(cars)[:7], pa.table(cars)[7:]]),
    "a reader": lambda cars: pa.table(cars).to_reader(33),
    "columns": lambda cars: cars.to_dict("list"),
    "dicts": lambda cars: cars.to_dict("records"),
    "an iterator": lambda cars: cars.itertuples(),
    "frames": lambda cars: (cars.iloc[start : start + 99] for start in range(0, 500, 99)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_rows_gives_the_same_answers(cars, form):
    wanted = expected(cars)
    result = riffle.answer(FORMS[form](cars), FILTERS, QUERIES)
    assert np.array_equal(result.matches, wanted)
    streamed = list(riffle.stream(FORMS[form](cars), FILTERS, QUERIES))
    assert [answer.item for answer in streamed] == list(range(500))
    assert [answer.matches for answer in streamed] == [
        list(wanted.columns[row]) for row in wanted.to_numpy()
    ]


def test_it_is_the_commands_engine_and_log(cli, cars):
    filters = {
        "slow": {"test": "speed < 50", "cost": 1},
        "rude": {"test": "note contains '!'", "cost": 9},
    }
    result = riffle.answer(cars, filters, QUERIES, output="ours.h5", seed=3)
    pd.testing.assert_frame_equal(result.matches, expected(cars))
    cars.to_parquet("cars.parquet", index=False)
    workload = {"plugin": "table", "path": "cars.parquet"}
    riffle.run(
        {"workload": workload, "filters": filters, "queries": QUERIES, "seed": 3}, "theirs.h5"
    )
    ours, theirs = contents("ours.h5"), contents("theirs.h5")
    assert {key for key in theirs if ours[key] != theirs[key]} == {
        "config",
        "plugins/label",
        "plugins/name",
        "plugins/hash",
    }
    assert result.cost == pytest.approx(table("ours.h5", "items")["cost"].mean())
    assert "500 items" in result._repr_html_() and result.log.complete
    cli("verify", "ours.h5")
    cli("report", "ours.h5")

    riffle.answer(cars[::-1], filters, QUERIES, output="other.h5", seed=3)
    assert "not paired" in cli("diff", "ours.h5", "other.h5", status=2).stderr


def test_any_callable_is_a_filter_and_runs_on_the_callers_thread(cars):
    database = sqlite3.connect(":memory:")  # which refuses other threads

    class Model:
        def rude(self, note):
            return database.execute("select instr(?, '!') > 0", [note]).fetchone()[0]

        def __call__(self, row):
            return "!" in row["note"]

    async def remote(note):
        await asyncio.sleep(0)
        return "!" in note

    for rude in (
        Model().rude,
        Model(),
        functools.partial(lambda sign, note: sign in note, "!"),
        remote,
        riffle.Filter(remote, cost=2, calls={"concurrent": 8}),
        riffle.Filter(lambda note: ["!" in own for own in note], calls={"batch": 32}),
    ):
        keys = {"filters": FILTERS | {"rude": rude}, "queries": QUERIES, "in_flight": 64}
        assert riffle.answer(cars, **keys).matches.equals(expected(cars))
        found = sum("both" in own.matches for own in riffle.stream(cars.itertuples(), **keys))
        assert found == expected(cars)["both"].sum()


def test_an_async_filter_works_while_the_callers_loop_runs(cars):
    async def rude(note):
        await asyncio.sleep(0)
        return "!" in note

    async def cell():
        return riffle.answer(cars, FILTERS | {"rude": rude}, QUERIES)

    assert asyncio.run(cell()).matches.equals(expected(cars))


def test_a_streams_rows_keep_their_own_types():
    values = [1, 2.5, "3", None, True, b"\xff", [1, 2], datetime.date(2020, 1, 2), 2**62 + 1]
    seen = []

    def look(item):
        seen.append(item["x"])

    rows = [*({"x": value, "y": 1} for value in values), {"y": 2}]
    answers = list(riffle.stream(iter(rows), {"look": look}, {"q": "look"}))
    assert [(type(own), own) for own in seen] == [(type(own), own) for own in [*values, None]]
    assert [answer.row for answer in answers] == rows


def test_an_endless_stream_is_read_only_as_far_as_it_is_asked(cli):
    numbers = itertools.count()
    answers = riffle.stream(
        ({"n": n} for n in numbers), {"odd": lambda n: n % 2}, {"q": "odd"}, output="s.h5"
    )
    assert [own.matches for own in itertools.islice(answers, 3)] == [[], ["q"], []]
    assert next(numbers) == 3
    answers.close()
    assert "all 3 items (the run is interrupted" in cli("verify", "s.h5").stdout


def test_the_rows_before_an_iterators_fault_are_answered():
    def rows():
        yield from ({"n": n} for n in range(5))
        raise OSError("the feed is down")

    filters = {"any": riffle.Filter(lambda n: [True] * len(n), calls={"batch": 8})}
    answered = []
    with pytest.raises(OSError, match="feed is down"):
        answered.extend(riffle.stream(rows(), filters, {"q": "any"}, in_flight=16, output="s.h5"))
    assert len(answered) == 5
    assert riffle.open_log("s.h5").status == "failed"


def test_errors_skips_and_a_spent_budget_are_not_passed_off_as_false(cars):
    with pytest.warns(UserWarning, match="ZeroDivisionError") as raised:
        result = riffle.answer(cars, {"f": lambda speed: 1 / (speed % 2) > 0}, {"q": "f"})
    assert raised[0].filename == __file__
    assert result.errors["q"].equals(cars["speed"] % 2 == 0)

    result = riffle.answer(
        cars, FILTERS, QUERIES, promise={"recall": 0.6}, visible=["speed", "note"]
    )
    assert result.unknown.any().all()
    assert result.matches.equals(expected(cars) & ~result.unknown)

    with pytest.warns(UserWarning, match="budget"):
        result = riffle.answer(
            cars, {"f": riffle.Filter("speed < 50", cost=1)}, {"q": "f"}, budget=20
        )
    assert not result.complete and list(result.matches.index) == list(cars.index[:20])


def test_strategies_can_be_classes_in_memory(cars):
    class Last(Orderer):
        def pick(self, run):
            return run.ready[-1]

    class Counter(Monitor):
        step: int = param(1, "What an item counts for")

        def item_ends(self, run):
            counted.append(self.step)

    class Shy(Gate):
        def chance(self, run, query):
            return 0

    counted = []
    strategy = {"orderer": Last, "monitors": [{"plugin": Counter, "step": 2}]}
    riffle.answer(cars, FILTERS, {"both": ["slow", "rude"]}, strategy=strategy, output="a.h5")
    assert (table("a.h5", "evaluations")["filter"] == 1).sum() == 500
    assert sum(counted) == 1000
    assert (
        riffle.answer(cars, FILTERS, QUERIES, strategy=Shy, promise={"recall": 0.5})
        .unknown.any()
        .any()
    )


class Judge:
    def __init__(self, words):
        self.words, self.calls, self.seen = words, 0, {}

    def rude(self, note):
        self.calls += 1
        self.seen[note] = True
        return any(word in note for word in self.words)

    def learn(self, word):
        self.words.append(word)


def test_remember_follows_what_a_function_reads_and_not_what_it_counts(cars):
    def matches(function):
        result = riffle.answer(cars, {"f": function}, {"q": "f"}, remember="paid.db")
        return result.matches["q"].sum()

    calls = []

    def below(limit):
        def slow(speed):
            calls.append(speed)
            return speed < limit

        return slow

    for limit in (50, 20, 50):
        if limit == 20:
            calls.clear()
        assert matches(below(limit)) == (cars["speed"] < limit).sum()
    assert len(calls) == cars["speed"].nunique()

    judge = Judge(["away"])
    assert matches(judge.rude) == matches(judge.rude) < 500
    assert judge.calls == 2
    judge.learn("hello")
    assert matches(judge.rude) == 500
    assert matches(riffle.Filter(lambda note: False, version=1)) == 0
    assert matches(riffle.Filter(lambda note: True, version=1)) == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"frame": "cars.csv"}, "the rows are a str"),
        ({"frame": [1, 2]}, "a row is 1"),
        ({"frame": {"speed": 3}}, "one value, not a column"),
        ({"frame": pd.Series([1]).to_frame("speed").assign(note=object())}, '"note" is left out'),
        ({"filters": FILTERS | {"rude": 3}}, "filters.rude is 3"),
        ({"filters": FILTERS | {"rude": lambda nose: 1}}, 'did you mean "note"'),
        ({"filters": [len]}, "must be a dict"),
        ({"queries": {"q": "slow and"}}, "slow and"),
        ({"queries": {}}, "must be a dict"),
        ({"stratgy": "na"}, 'did you mean "strategy"'),
        ({"strategy": int}, "no plugin"),
        ({"promise": {"recall": 2}}, "at most 1"),
        ({"workload": {}}, "leave it out"),
        ({"output": "kept.h5"}, "force=True"),
        ({"output": "kept.h5", "force": True, "seed": "one"}, "seed"),
        ({"output": "nowhere/a.h5"}, "no folder"),
    ],
)
@pytest.mark.filterwarnings("ignore:the column")
def test_bad_input_names_its_cause(cars, change, cause):
    Path("kept.h5").write_text("a day's work")
    with pytest.raises(riffle.InputError, match=cause) as raised:
        riffle.answer(**{"frame": cars, "filters": FILTERS, "queries": QUERIES} | change)
    assert "<arguments>" not in str(raised.value)
    assert Path("kept.h5").read_text() == "a day's work"


def test_no_rows(cars):
    for empty in (cars[:0], []):
        assert riffle.answer(empty, FILTERS, QUERIES).matches.shape == (0, 2)
        assert list(riffle.stream(empty, FILTERS, QUERIES)) == []


def test_columns_that_arrow_would_lose_or_change():
    with pytest.warns(UserWarning, match='"image" is left out'):
        result = riffle.answer({"image": [object()] * 3}, {"f": lambda row: True}, {"q": "f"})
    assert result.matches["q"].sum() == 3
    months = pd.DataFrame({"month": pd.period_range("2020-01", periods=2, freq="M")})
    assert riffle.answer(months, {"f": lambda month: month == "2020-02"}, {"q": "f"}).matches["q"][
        1
    ]
    with pytest.raises(riffle.InputError, match='a cell of "x"'):
        list(riffle.stream(iter([{"x": 1}, {"x": 2**70}]), {"f": "x > 0"}, {"q": "f"}))


def test_the_command_says_why_it_cannot_repeat_such_a_run(cli, cars):
    riffle.answer(cars, FILTERS, QUERIES, output="a.h5")
    for command in (["run", "a.h5"], ["bundle", "a.h5", "-o", "a.tar.gz"]):
        assert "were in memory" in cli(*command, status=2).stderr

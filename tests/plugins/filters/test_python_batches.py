"""Python functions that take a list for each parameter."""

import functools

import pytest
from support.logs import table
from support.python_calls import run_case

BATCH = "calls = { batch = 4 }"


@pytest.fixture
def run(cli, tmp_path):
    return functools.partial(run_case, cli, tmp_path)


@pytest.mark.parametrize(("size", "sizes"), [(1, [1] * 8), (3, [3, 3, 2]), (100, [8])])
def test_a_function_gets_lists_of_the_batch_size(run, tmp_path, size, sizes):
    source = """
        def odd(n: list[int], word):
            assert type(n) is list and word == [f"w{one}" for one in n]
            return [one % 2 == 1 for one in n]
    """
    assert run(source, {"odd": f"calls.batch = {size}"})[0] == {"odd": "FT" * 4}
    assert table(tmp_path / "log.h5", "calls")["items"].tolist() == sizes


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_an_annotation_describes_the_list(run, header):
    source = f"""
        {header}
        from collections.abc import Sequence
        def numbers(n: Sequence[float]): return [one > 1 for one in n]
        def or_none(n: list[int | None]): return [one is None for one in n]
        def bare(n: list, /): return [one == "x" for one in n]
        def whole(item): return [one["n"] is None for one in item]
        def rest(n, **others): return [word == "w2" for word in others["word"]]
        async def awaited(n: list[int]): return [one == 1 for one in n]
    """
    expected = {
        "numbers": "FFET",
        "or_none": "FTEF",
        "bare": "FFTF",
        "whole": "FTFF",
        "rest": "FFFT",
        "awaited": "TFEF",
    }
    assert run(source, dict.fromkeys(expected, BATCH), rows=[1, "", "x", 2])[0] == expected


def test_a_result_may_be_any_ordered_collection(run):
    source = """
        import numpy, pandas
        def as_tuple(n: list[int]): return tuple(one > 4 for one in n)
        def as_array(n: list[int]): return numpy.array(n) > 4
        def as_series(n: list[int]): return pandas.Series(n, index=n[::-1]) > 4
        def as_scalars(n: list[int]): return list(numpy.array(n) > 4)
    """
    names = ["as_tuple", "as_array", "as_series", "as_scalars"]
    assert run(source, dict.fromkeys(names, BATCH))[0] == dict.fromkeys(names, "FFFFFTTT")


def test_what_is_no_list_is_refused(run):
    returned = {"str": "'TTTT'", "dict": "dict.fromkeys(n)", "set": "set(n)", "bool": "True"}
    source = "".join(f"def a_{kind}(n): return {value}\n" for kind, value in returned.items())
    answers, messages = run(source, {f"a_{kind}": BATCH for kind in returned}, rows=range(4))
    assert set(answers.values()) == {"EEEE"}
    for kind in returned:
        assert f"({kind}); with `batch`, return a list" in messages


def test_only_the_guilty_items_are_errors(run):
    source = """
        def raises(n: list[int]): return [1 / (one - 5) > 0 for one in n]
        def drops(n: list[int]): return [True for one in n if one != 2]
    """
    rows = [0, 1, 2, 3, "", 5, 6, 7]
    answers, messages = run(source, {"raises": BATCH, "drops": BATCH}, rows=rows)
    assert answers == {"raises": "FFFFFETT", "drops": "TTETFTTT"}
    assert "ZeroDivisionError" in messages and "0 results for 1 items" in messages


def test_one_bad_value_needs_no_further_call(run, tmp_path):
    source = "def mixed(n): return [True, 'POSITIVE', ValueError('no'), None]"
    assert run(source, {"mixed": BATCH})[0] == {"mixed": "TEEF" * 2}
    assert table(tmp_path / "log.h5", "calls")["attempts"].tolist() == [1, 1]


def test_a_feature_is_computed_in_batches(run):
    source = """
        import numpy
        def vector(n: list[int]): return numpy.array([[one, one * 2] for one in n])
        def title(word): return [one.upper() for one in word]
        def single(vector, title): return vector == [3, 6] and title == "W3"
        def several(vector: list[list[int]]): return [sum(one) > 15 for one in vector]
    """
    more = "".join(
        f'features.{name} = {{ python = "models:{name}", {BATCH} }}\n'
        for name in ("vector", "title")
    )
    answers, _ = run(source, {"single": "", "several": BATCH}, more=more)
    assert answers == {"single": "FFFTFFFF", "several": "FFFFFFTT"}


@pytest.mark.parametrize(
    ("source", "message"),
    [("def f(n: float): ...", "write list[float]"), ("def f(): ...", "takes no field")],
)
def test_a_function_that_is_not_for_batches_is_refused(run, source, message):
    assert message in run(source, {"f": BATCH}, status=2)[1]

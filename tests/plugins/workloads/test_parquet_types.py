"""Parquet's types on their way to `test` and to Python, live and through a trace."""

import math
import pickle
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from random import Random
from uuid import UUID

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.tabular import check_tests, experiment, run_functions

FIRST_DAY, LAST_DAY = -719_161, 2_932_895  # a day inside Python's years, to leave room for a zone
TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
INTEGERS = [getattr(pa, f"{sign}int{bits}")() for sign in ("", "u") for bits in (8, 16, 32, 64)]
LEAVES = [
    pa.null(),
    pa.bool_(),
    *INTEGERS,
    *(pa.float16(), pa.float32(), pa.float64()),
    *(pa.decimal32(9, 2), pa.decimal64(18, 0), pa.decimal128(38, 18), pa.decimal256(76, 40)),
    *(pa.string(), pa.large_string(), pa.string_view()),
    *(pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(5)),
    *(pa.date32(), pa.date64(), pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")),
    *(pa.duration(unit) for unit in TICKS),
    *(pa.timestamp(unit, zone) for unit in TICKS for zone in (None, "UTC", "-03:30", "Asia/Tokyo")),
    *(pa.dictionary(pa.int32(), kind) for kind in (pa.string(), pa.binary(), pa.int64())),
    *(pa.uuid(), pa.json_(), pa.bool8(), pa.opaque(pa.int32(), "code", "vendor")),
    pa.fixed_shape_tensor(pa.float32(), [2, 2]),
]


def between(draw, low, high):
    return draw.choice([low, high, 0, draw.randint(low, high), draw.randint(low, high)])


def leaf_value(draw, kind):
    """Times are given in ticks."""
    if pa.types.is_null(kind):
        return None
    if pa.types.is_boolean(kind):
        return draw.random() < 0.5
    if pa.types.is_integer(kind):
        limits = np.iinfo(kind.to_pandas_dtype())
        return between(draw, limits.min, limits.max)
    if pa.types.is_floating(kind):
        bits = np.frombuffer(draw.randbytes(kind.byte_width), kind.to_pandas_dtype())[0]
        return draw.choice([0.1, -0.0, math.nan, math.inf, float(bits), float(bits)])
    if pa.types.is_decimal(kind):
        return Decimal(
            f"{between(draw, 1 - 10**kind.precision, 10**kind.precision - 1)}E-{kind.scale}"
        )
    if pa.types.is_date(kind):
        return date(1970, 1, 1) + timedelta(between(draw, FIRST_DAY, LAST_DAY))
    if pa.types.is_time(kind):
        return between(draw, 0, 86_400 * TICKS[kind.unit] - 1)
    if pa.types.is_temporal(kind):
        day, most = 86_400 * TICKS[kind.unit], 9 * 10**18
        return between(draw, max(FIRST_DAY * day, -most), min(LAST_DAY * day, most))
    if pa.types.is_fixed_size_binary(kind):
        return draw.randbytes(kind.byte_width)
    if "binary" in str(kind):
        return draw.randbytes(draw.randrange(20))
    return "".join(draw.choices(["", " ", ",", "NA", "1,5", "\0", "é😀", "31 Jan 2024"], k=3))


def random_array(draw, kind, size, nulls=0.2):
    if isinstance(kind, pa.BaseExtensionType):
        return kind.wrap_array(random_array(draw, kind.storage_type, size, nulls))
    if pa.types.is_dictionary(kind):
        return random_array(draw, kind.value_type, size, nulls).dictionary_encode()
    if pa.types.is_fixed_size_list(kind):  # pyarrow cannot read a missing one back
        values = random_array(draw, kind.value_type, size * kind.list_size)
        return pa.FixedSizeListArray.from_arrays(values, type=kind)
    return pa.array(
        [None if draw.random() < nulls else leaf_value(draw, kind) for _ in range(size)], kind
    )


def random_nested(draw, size, depth, leaves):
    if depth == 0:
        return random_array(draw, next(leaves), size)
    mask = pa.array([draw.random() < 0.2 for _ in range(size)], pa.bool_())
    shape = draw.choice([pa.ListArray, pa.LargeListArray, pa.MapArray, pa.StructArray])
    if shape is pa.StructArray:
        members = [random_nested(draw, size, draw.randrange(depth), leaves) for _ in "ab"]
        kept = pa.array(np.arange(size), mask=mask.to_numpy(zero_copy_only=False))
        return shape.from_arrays([member.take(kept) for member in members], ["a", "b"], mask=mask)
    offsets = np.cumsum([0, *(0 if gone else draw.randrange(4) for gone in mask.to_pylist())])
    parts = [random_nested(draw, offsets[-1], depth - 1, leaves)]
    if shape is pa.MapArray:
        parts.insert(0, random_array(draw, draw.choice([pa.string(), pa.int8()]), offsets[-1], 0))
    return shape.from_arrays(pa.array(offsets.tolist(), pa.int32()), *parts, mask=mask)


def comparable(value):
    """With its type, and so that NaN equals itself, and 1.0 differs from 1.00 and 0 from -0."""
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(comparable, value))
    if isinstance(value, datetime):  # zone libraries differ about the far past
        offset = value.utcoffset() if value.year > 1970 else value.tzinfo is None
        return "datetime", value, offset
    return value if isinstance(value, timedelta) else repr(value)


KEEP = """
import pickle
def keep(item):
    with open("received.pickle", "ab") as file:
        pickle.dump(item, file)
"""


def check_received(cli, folder, workload, table):
    (folder / "received.pickle").unlink(missing_ok=True)
    assert run_functions(cli, folder, workload, KEEP, ["keep"]) == {"keep": "F" * len(table)}
    with (folder / "received.pickle").open("rb") as file:
        for row in table.to_pylist():
            item = pickle.load(file)
            assert list(item) == list(row)
            for name, value in row.items():
                assert comparable(item[name]) == comparable(value), table[name].type


@pytest.mark.parametrize("seed", range(3))
def test_python_receives_what_pyarrow_reads(cli, tmp_path, seed):
    draw, rows = Random(seed), 40
    columns = [random_array(draw, kind, rows) for kind in LEAVES]
    columns.append(random_array(draw, pa.list_(pa.int16(), 3), rows))
    # pyarrow cannot write these below a struct or a map, or read them back there.
    flat = ("view", "dictionary", "tensor")
    inner = [kind for kind in LEAVES if not any(word in str(kind) for word in flat)]
    leaves = iter(draw.sample(inner, len(inner)) * 10)
    columns += [random_nested(draw, rows, draw.randint(1, 3), leaves) for _ in inner]
    written = pa.table({f"c{place}": column for place, column in enumerate(columns)})
    path = tmp_path / "table.parquet"
    pq.write_table(written, path, row_group_size=25, store_schema=seed != 2)

    read = pq.ParquetFile(path, arrow_extensions_enabled=True).read()
    while any(pa.types.is_struct(kind) for kind in read.schema.types):
        read = read.flatten()
    live = {"plugin": "table", "path": path.name}
    check_received(cli, tmp_path, live, read)
    (tmp_path / "case.toml").write_text(experiment(live, {"q": "c1 == true"}))
    cli(
        "record", "case.toml", "-o", "trace.h5", *(f"--column={name}" for name in read.schema.names)
    )
    check_received(cli, tmp_path, {"plugin": "trace", "path": "trace.h5"}, read)


NOON = 1_741_003_200 * 10**9  # of 2025-03-03
ONE = Decimal(1)
ID = "2f2a6c1e-5b7d-4e38-9a10-c4d2e6f8a0b2"
FAR = [datetime(1500, 6, 1), datetime(2024, 6, 1), datetime.max]
TYPED = {
    "ns": pa.array([NOON, NOON + 1, NOON + 2], pa.timestamp("ns", "Asia/Tokyo")),
    "far": pa.array(FAR),
    "day": pa.array([moment.date() for moment in FAR]),
    "clock": pa.array([27_000 * 10**9, 27_000 * 10**9 + 1, 72_000 * 10**9], pa.time64("ns")),
    "wait": pa.array([timedelta(0), timedelta(seconds=90), timedelta(hours=2)]),
    "amount": pa.array([ONE, ONE + Decimal("1e-18"), ONE - Decimal("1e-18")]),
    "half": pa.array([0.1, 65_504, math.nan], pa.float16()),
    "single": pa.array([0.1, 2**24, None], pa.float32()),
    "hash": pa.array([7, 2**64 - 1, 2**64 - 2], pa.uint64()),
    "count": pa.array([2**53, 2**53 + 1, 1]),
    "id": pa.array([UUID(int=1).bytes, UUID(ID).bytes, None], pa.uuid()),
    "json": pa.array(['{"level": 1}', '{"level": 7}', None], pa.json_()),
    "gone": pa.array([False, True, None]),
    "tags": pa.array([["red", "blue"], ["red, ripe"], []]),
    "stock": pa.array(
        [[("a", [("x", 3)])], [("a", [])], []],
        pa.map_(pa.string(), pa.map_(pa.string(), pa.int8())),
    ),
    "folder": pa.array(["2024-01-31", "2024/01/31", "inbox"]),
    "version": pa.array(["10.11.12", "2012.11.10", "01/02/03"]),
}
OUTCOMES = {
    "ns == '2025-03-03 12:00:00.000000001'": "FTF",
    "ns > '2025-03-03T21:00:00.000000001+09:00'": "FFT",
    "ns contains '.000000002'": "FFT",
    "far < '1600-01-01'": "TFF",
    "far == '9999-12-31 23:59:59.999999'": "FFT",
    "day >= 2024-06-01": "FTT",
    "clock == '7:30'": "TFF",
    "clock <= '07:30:00.000000001'": "TTF",
    "clock == '8:00 PM'": "FFT",
    "wait == '1.5min'": "FTF",
    "wait > '100s'": "FFT",
    "wait > 0": "FTT",
    "wait > 'long'": "EEE",
    "amount == 1": "TFF",
    "amount > 1": "FTF",
    "amount == 0.999999999999999999": "FFT",
    "amount < 1.0000000000000000001e0": "TFT",
    "half == 0.1": "TFF",
    "half == 0.0999755859375": "TFF",
    "half >= 0.1": "TTF",
    "half != 65504": "TFF",
    "single <= 0.1": "TFF",
    "single == 16777217": "FFF",
    "hash == 18446744073709551615": "FTF",
    "hash < 18446744073709551616": "TTT",
    "count > 9007199254740992.5": "FTF",
    f"id == '{ID}'": "FTF",
    f"id != '{ID.upper()}'": "TFF",
    "json == '{\"level\": 7}'": "FTF",
    "gone == false": "TFF",
    "tags == '[red,blue]'": "TFF",
    "folder == '2024-01-31'": "TFF",
    "folder != '2024-01-31'": "FTT",
    "folder > '2024-01-31'": "FFT",
    "folder == 2024-01-31": "TTE",
    "version == '10.11.12'": "TFF",
    "version == '01/02/03'": "FFT",
}


@pytest.fixture
def typed(tmp_path):
    pq.write_table(pa.table(TYPED), tmp_path / "typed.parquet")
    return {"plugin": "table", "path": "typed.parquet"}


def test_each_type_compares_exactly_live_and_in_a_replay(cli, tmp_path, typed):
    check_tests(cli, tmp_path, typed, OUTCOMES)
    cli("record", "case.toml", "-o", "trace.h5", *(f"--column={name}" for name in TYPED))
    # The trace has filters of its own, which the same names would only amend.
    check_tests(cli, tmp_path, {"plugin": "trace", "path": "trace.h5"}, OUTCOMES, prefix="new")


def test_int96_keeps_far_years_and_nanoseconds(cli, tmp_path):
    table = pa.table({"far": TYPED["far"], "in": pa.StructArray.from_arrays([TYPED["ns"]], ["ns"])})
    pq.write_table(
        table, tmp_path / "old.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    outcomes = {
        "far == '1500-06-01'": "TFF",
        "far == '9999-12-31 23:59:59.999999'": "FFT",
        "in.ns == '2025-03-03 12:00:00.000000001'": "FTF",
    }
    check_tests(cli, tmp_path, {"plugin": "table", "path": "old.parquet"}, outcomes)


def test_annotations_convert_typed_cells(cli, tmp_path, typed):
    source = f"""
        from datetime import UTC, date, datetime
        from decimal import Decimal
        def texts(gone: str, far: str, amount: str, single: str, hash: str, id: str, tags: str):
            return [gone, far, amount, single, hash, id, tags] == [
                "true", "2024-06-01T00:00:00", "1.000000000000000001", "16777216.0",
                "18446744073709551615", "{ID}", "[red, ripe]"]
        def moments(far: datetime, day: datetime):
            return far == day == datetime(2024, 6, 1, tzinfo=UTC)
        def dates(far: date, day: date): return far == day
        def rounded(amount: float): return amount == 1
        def whole(amount: int): return amount == 1
        def no_nan(half: float | None): return half is None
        def parsed(json: dict[str, int]): return json["level"] > 5
        def as_set(tags: set[str]): return tags == {{"red", "blue"}}
        def nested(stock: dict[str, dict[str, int]]): return stock == {{"a": {{}}}}
        def no_map(tags: dict): return True
    """
    expected = {
        "texts": "FTF",
        "moments": "FTF",
        "dates": "TTT",
        "rounded": "TTT",
        "whole": "TEE",
        "no_nan": "FFT",
        "parsed": "FTF",
        "as_set": "TFF",
        "nested": "FTF",
        "no_map": "EET",
    }
    assert run_functions(cli, tmp_path, typed, source, expected) == expected


def test_a_feature_keeps_its_type_live_and_in_a_continued_recording(cli, tmp_path, typed):
    values = {
        "far": datetime.max.replace(tzinfo=UTC),
        "day": date.max,
        "clock": time(20),
        "wait": timedelta(hours=2),
        "amount": Decimal("0.999999999999999999"),
        "hash": 2**64 - 2,
    }
    source = "import datetime\nfrom decimal import Decimal\n"
    for name, value in values.items():
        source += f"def same_{name}({name}): return {name}\n"
        source += f"def old_{name}(same_{name}): return repr(same_{name}) == {repr(value)!r}\n"
        source += f"new_{name} = old_{name}\n"
    features = [f"same_{name}" for name in values]
    old, new = (dict.fromkeys((age + name for name in values), "FFT") for age in ("old_", "new_"))
    assert run_functions(cli, tmp_path, typed, source, old, features) == old
    cli("record", "case.toml", "-o", "trace.h5", "--set", "limit=1")
    cli("record", "case.toml", "-o", "trace.h5")
    trace = {"plugin": "trace", "path": "trace.h5"}
    assert run_functions(cli, tmp_path, trace, source, new) == new
    check_tests(cli, tmp_path, trace, {"same_amount < 1": "FFT", "same_far > '9999-12-31'": "FFT"})


def test_a_recording_without_exact_forms_is_continued(cli, tmp_path, typed):
    run_functions(
        cli, tmp_path, typed, "def same(amount): return amount\nf = lambda: 1", "f", ["same"]
    )
    cli("record", "case.toml", "-o", "trace.h5", "--set", "limit=1")
    with h5py.File(tmp_path / "trace.h5", "r+") as trace:
        del trace["feature_exact_values"], trace["feature_exact"]
    cli("record", "case.toml", "-o", "trace.h5")
    source = "def is_text(same): return isinstance(same, str)"
    replay = {"plugin": "trace", "path": "trace.h5"}
    assert run_functions(cli, tmp_path, replay, source, ["is_text"]) == {"is_text": "TFF"}


@pytest.mark.parametrize(("place", "cause"), [(0, "no known kind"), (1, "cut short")])
def test_a_damaged_exact_form_is_refused(cli, tmp_path, typed, place, cause):
    check_tests(cli, tmp_path, typed, {"gone == true": "FTF"})
    cli("record", "case.toml", "-o", "trace.h5", "--column=tags")
    with h5py.File(tmp_path / "trace.h5", "r+") as trace:
        trace["column_exact/byte"][place] = 200  # the list's kind, or its first element's length
    (tmp_path / "case.toml").write_text(
        experiment({"plugin": "trace", "path": "trace.h5"}, {"q": "tags == ''"})
    )
    assert cause in cli("run", "case.toml", "--force", status=2).stderr

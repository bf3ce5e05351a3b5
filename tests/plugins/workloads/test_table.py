"""The workload `table`: files as people save them, bad files, limits and live pipes."""

import bz2
import gzip
import io
import json
import select
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.tabular import experiment, run_table

CLEAN = """time,road,speed,count
2024-03-04 08:00:00,Åbyvej,48.5,1200
2024-03-14 18:05:00,"Ring, north",-7.25,3
2024-04-03 00:00:00,Søvej,,0
"""
TESTS = {
    "road": "road == 'Åbyvej'",
    "comma": "road == 'Ring, north'",
    "speed": "speed == 48.5",
    "low": "speed != 48.5",
    "count": "count == 1200",
    "morning": "time == '2024-03-04 08:00'",
    "evening": "time == '2024-03-14 18:05'",
}
EXPECTED = {
    "road": "TFF",
    "comma": "FTF",
    "speed": "TFF",
    "low": "FTF",
    "count": "TFF",
    "morning": "TFF",
    "evening": "FTF",
}
RECORDS = [
    {"time": "2024-03-04T08:00:00Z", "road": "Åbyvej", "speed": 48.5, "count": 1200},
    {"count": "3", "time": "2024-03-14T19:05:00+01:00", "road": "Ring, north", "speed": -7.25},
    {"time": "2024-04-03", "road": "Søvej", "speed": float("nan")},
]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
DANISH = """time;road;speed;count
04.03.2024 08:00;Åbyvej;48,5;1.200
14.03.2024 18:05;Ring, north;-7,25;3
03.04.2024 00:00;Søvej;;0
"""
# Written by pyarrow in two row groups: the rows of CLEAN, and a column of each further kind.
PARQUET = (Path(__file__).parent / "kinds.parquet").read_bytes()


def dated(*spellings):
    header, *rows = CLEAN.splitlines(keepends=True)
    return header + "".join(date + row[19:] for date, row in zip(spellings, rows, strict=True))


def zstd(text):
    return pa.compress(text.encode(), "zstd", asbytes=True)


def skippable(note, kind=0):
    """A Zstandard frame that holds no data (RFC 8878, section 3.1.2)."""
    return (0x184D2A50 + kind).to_bytes(4, "little") + len(note).to_bytes(4, "little") + note


FORMS = {
    "clean": CLEAN,
    "bom-crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr-and-no-last-break": CLEAN.strip().replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-no-bom": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate-accents": CLEAN.replace("Å", "A\u030a"),
    "tabs": CLEAN.replace(",", "\t").replace("\t north", ", north"),
    "danish": DANISH,
    "title": "Road report,,,\nExported,2024-05-01\n\n" + CLEAN,
    "spaces-and-case": CLEAN.replace("speed", "SPEED ").replace(",", " , ").replace(" ,  n", ", n"),
    "empty-rows": CLEAN.replace("\n", "\n,,,\n \n"),
    "units-and-totals": CLEAN.replace("count\n", "count\n,,km/h,cars\n") + "Total,,41.25,1203\n",
    "thousands-and-na": CLEAN.replace("1200", '"1,200"').replace(",,", ",n/a,"),
    "american": dated("3/4/2024 8:00 AM", "3/14/2024 6:05 PM", "4/3/2024 12:00 AM"),
    "month-names": dated("4 Mar 2024 08:00", '"March 14, 2024 18:05"', "03-Apr-24"),
    "gzip-in-two-members": gzip.compress(CLEAN[:40].encode()) + gzip.compress(CLEAN[40:].encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "bzip2-after-an-empty-stream": bz2.compress(b"") + bz2.compress(CLEAN.encode()),
    "zstd": zstd(CLEAN),
    "zstd-after-notes": skippable(b"") + skippable(b"x" * 100_000, 15) + zstd(JSON_LINES),
    "zstd-among-notes": skippable(b"1").join([b"", zstd(CLEAN[:40]), zstd(CLEAN[40:]), b""]),
    "json-lines": JSON_LINES,
    "json-lines-gzip": gzip.compress(JSON_LINES.encode()),
    "json-list": json.dumps(RECORDS, indent=2),
    "parquet": PARQUET,
    "parquet-gzip": gzip.compress(PARQUET),
}


@pytest.fixture
def table(cli, tmp_path):
    return lambda *args, **options: run_table(cli, tmp_path, *args, **options)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_answers(table, form):
    assert table(FORMS[form], TESTS)[0] == EXPECTED


@pytest.mark.parametrize(
    ("form", "warning"),
    [
        ("windows-1252", "read as Windows-1252"),
        ("danish", 'reading "1.200" in column "count" as 1200'),
        ("title", ":4: taking the column names from this line"),
        ("empty-rows", ":2: skipping this and any other empty row"),
        ("units-and-totals", ":6: skipping this row of totals"),
        ("thousands-and-na", 'reading "n/a" in column "speed" as missing'),
    ],
)
def test_nothing_is_skipped_or_respelled_in_silence(table, form, warning):
    assert warning in table(FORMS[form], TESTS)[1]


def test_parquet_columns_of_every_kind(table):
    tests = {
        "float32": "share == 0.1",
        "decimal": "price == 12.34",
        "boolean": "open == true",
        "uint64": "id == 18446744073709551615",
        "date": "day == '2024-03-04'",
        "struct": "place.zip == 8000",
        "list": "lanes == '[1,2]'",
    }
    assert table(PARQUET, tests)[0] == dict.fromkeys(tests, "TFF")


def test_text_is_not_retyped(table):
    content = 'zip,country,note\n007,NA,"two\r\nlines"\n7,DK,""\n8,,"say ""hi"""\n'
    tests = {
        "zip": "zip == '007'",
        "namibia": "country == 'NA'",
        "other": "country != 'NA'",
        "lines": r"note matches '^two\r\nlines$'",
        "empty": "note == ''",
        "quotes": "note == 'say \"hi\"'",
    }
    assert list(table(content, tests)[0].values()) == ["TFF", "TFF", "FTF", "TFF", "FTF", "FFT"]


def test_a_column_of_integers_may_change_long_after_the_sample(table):
    content = "n;m\n" + "1;1\n" * 20_000 + "2,5;1\nabc;1\n"
    assert table(content, {"q": "n == 2.5"})[0]["q"] == "F" * 20_000 + "TE"


def test_a_late_date_settles_the_early_ones(table):
    content = "day,n\n" + "03/04/2024,1\n" * 3000 + "13/04/2024,1\n"
    assert table(content, {"q": "day == '2024-04-03'"})[0]["q"] == "T" * 3000 + "F"


def test_characters_survive_the_edges_of_the_read_buffer(table):
    content = "a,b\n" + "1,å€😀\n" * 30_001
    for encoding in ("utf-8", "utf-16"):
        assert table(content.encode(encoding), {"q": "b == 'å€😀'"})[0]["q"] == "T" * 30_001


@pytest.mark.parametrize(
    ("content", "test", "message", "parameters"),
    [
        ("a,b\n03/04/2024,1\n", "a == '2024-03-04'", "dates = ", {"dates": "month-first"}),
        ("a,b\n03/04/2024,1\n", "a == '2024-04-03'", "dates = ", {"dates": "day-first"}),
        ("a,b\n03/04/2024,1\n", "a contains '03/04'", "dates = ", {"verbatim": ["a"]}),
        ("a;b\n1,234;1\n", "a == 1234", "decimal = ", {"decimal": "."}),
        ("a;b\n1.234;1\n", "a == 1234", "decimal = ", {"decimal": ","}),
        ("a,b\n1\n", "a == 1", "short_rows = ", {"short_rows": True}),
        ('a\tb\n"x\t1\n', "a == '\"x'", "quotes = ", {"quotes": False, "delimiter": "\t"}),
    ],
)
def test_a_refusal_names_the_parameter_that_settles_it(table, content, test, message, parameters):
    refusal = table(content, {"q": test}, status=2)[1]
    assert "table.dat:2: " in refusal
    assert message in refusal
    assert table(content, {"q": test}, **parameters)[0] == {"q": "T"}


@pytest.mark.parametrize(
    ("content", "test", "parameters", "expected"),
    [
        ("a\nЖди\n".encode("cp1251"), "a == 'Жди'", {"encoding": "windows-1251"}, "T"),
        ("x,y\na,b\n1,2\n", "a == 1", {"header_line": 2}, "T"),
        ("a b\n1 2\n", "b == 2", {"delimiter": " "}, "T"),
        ("a,b\n-999,1\n-1,1\n", "a < 0", {"missing": ["-999"]}, "FT"),
        ("a,b\nx,1\nTotal,1\n", "b == 1", {"keep_summary_rows": True}, "TT"),
        ("a,b\n03.04.2024,1\n", "a == '2024-03-04'", {"dates": "month-first"}, "T"),
        ('{"a": "1,5"}\n{"a": 1.234}\n', "a < 2", {}, "TT"),
        ("a,a\n1,2\n", "a 2 == 2", {}, "T"),
        (",a\n7,2\n", "column 1 == 7", {}, "T"),
        ("a\n1,5\n2,5\n", "a == 1.5", {}, "TF"),
        ('{"a": {"b": 1}}\n', "a.b == 1", {}, "T"),
    ],
)
def test_parameters_and_shapes(table, content, test, parameters, expected):
    assert table(content, {"q": test}, **parameters)[0] == {"q": expected}


def test_a_late_json_key_is_reported_and_can_be_named(table):
    content = '{"a": 1}\n' * 1500 + '{"b": 2}\n'
    assert ':1501: the key "b"' in table(content, {"q": "a == 1"})[1]
    assert table(content, {"q": "b == 2"}, keys=["b"])[0]["q"] == "F" * 1500 + "T"


LONG = gzip.compress(b"a,b\n" + b"".join(b"%d,1\n" % n for n in range(30_000)))
BAD = {
    "empty": (b"", "it is empty"),
    "long-row": ('a,b\n"x\ny",1\n1,2,3\n', ":4: the row that starts with"),
    "cut-gzip": (LONG[: len(LONG) // 2], "cut short"),
    "gzip-without-checksum": (LONG[:-4], "cut short"),
    "damaged-gzip": (LONG[:-8] + b"\0\0\0\0" + LONG[-4:], "damaged"),
    "cut-zstd": (skippable(b"note") + zstd(CLEAN)[:-3], "cut short"),
    "cut-parquet": (PARQUET[:-20], "not a whole Parquet file"),
    "cut-json": ('{"a": 1}\n{"a": 2', ":2: the record is never closed"),
    "cut-json-list": ('[{"a": 1},', "the list is never closed"),
    "bad-json": ('{"a": 1}\n{"a": 2,}\n', ":2: the record is not valid JSON"),
    "two-encodings": ("a\nå\n".encode() + "å x\n".encode("cp1252"), ":3: this line is not valid"),
    "bad-utf-16": ("a\n1\n2\n".encode("utf-16") + b"\0\xdc\n\0", ":4: this line is not valid"),
    "workbook": (b"PK\3\4....", "save the table as CSV"),
    "hdf5": (b"\x89HDF\r\n\x1a\n", "an HDF5 file, not a table"),
    "deep-json": ('{"a":' + "[" * 100_000, "limit of 64 levels"),
    "wide-row": ("a,b\n1,2\n1,2\n" + "," * 20_000 + "\n", ":4: the row has more than 20000 cells"),
    "huge-decompressed-row": (
        gzip.compress(b"a,b\n1,2\n1,") + gzip.compress(b"x" * 2**20) * 4096,
        ":3: the row is longer than the limit of 16 MiB",
    ),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_is_refused_with_its_cause(table, fault):
    content, message = BAD[fault]
    assert message in table(content, {"q": "a == 1"}, status=2)[1]


@pytest.mark.parametrize(
    ("title", "delimiter", "parameters"),
    [("", ",", {}), ("Genes\n", "\t", {}), ("", ";", {"header": False})],
)
def test_too_many_columns_get_a_short_error_with_the_limit(table, title, delimiter, parameters):
    content = title + (delimiter.join(f"c{n}" for n in range(20_001)) + "\n") * 2
    message = table(content, {"q": "c1 == 1"}, status=2, **parameters)[1]
    assert "more than 20000 cells, which is the limit on columns" in message
    assert len(message) < 1000


WORDY = {
    "long-name": ("x" * 100_000 + "\n1\n", 2),
    "repeated-names": ("a," * 999 + "a\n" + "1," * 999 + "1\n", 0),
    "missing-marks": ("a," * 999 + "a\n" + "1," * 999 + "1\n" + "NA," * 999 + "1\n", 0),
    "long-number": ("a;b\n1," + "5" * 100_000 + ";1\n", 0),
    "like-keys": (json.dumps({f"{key}{n}": 1 for key in "aA" for n in ["", *range(999)]}), 0),
}


@pytest.mark.parametrize("kind", WORDY)
def test_messages_do_not_grow_with_the_file(table, kind):
    content, status = WORDY[kind]
    assert len(table(content, {"q": "a == 1"}, status=status)[1]) < 15_000


def test_a_letter_of_windows_1252_at_the_edge_of_the_read_buffer(table):
    content = "a\n" + "x" * (2**16 - 4) + "\nå x\n"
    assert table(content.encode("cp1252"), {"q": "a == 'å x'"})[0]["q"] == "FT"


def test_a_huge_value_in_a_parquet_dictionary_is_refused(table):
    # Written by pyarrow: 2,000 rows that share one text of 20 MiB.
    content = (Path(__file__).parent / "huge-value.parquet").read_bytes()
    assert "limit of 16 MiB" in table(content, {"q": "speed == 1"}, status=2)[1]


def test_rows_before_a_late_bad_row_keep_their_answers(table):
    answers, message = table("a,b\n" + "1,2\n" * 2000 + "1\n", {"q": "a == 1"}, status=2)
    assert answers["q"] == "T" * 2000
    assert ":2002: " in message


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view()], ids=str)
def test_rows_before_a_long_row_of_parquet_keep_their_answers(table, kind):
    notes = pa.array(["x" * (17 << 20 if row == 2500 else 1) for row in range(3000)], kind)
    rows, file = pa.table({"a": [row % 3 for row in range(3000)], "b": notes}), io.BytesIO()
    pq.write_table(rows, file, row_group_size=700, use_dictionary=False)
    answers, message = table(file.getvalue(), {"q": "a == 1"}, status=2)
    assert answers["q"] == ("FTF" * 1000)[:2500]
    assert ":2501: a row is longer than the limit of 16 MiB" in message


@pytest.mark.parametrize(
    ("header", "row"), [("a,b\n", "%d,x\n"), ("", '{"a": %d}\n'), ("", "%d,x\n")]
)
def test_a_live_pipe_is_answered_row_by_row(build, tmp_path, header, row):
    named = "a" in header + row
    workload = {"plugin": "table", "path": "-", "header": named}
    case = experiment(workload, {"q": "a == 1" if named else "column0 == 1"})
    (tmp_path / "case.toml").write_text(case)
    command = [build / "bin/riffle", "run", "case.toml", "-o", "log.h5", "--answers", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, bufsize=0, **pipes) as run:
        run.stdin.write(header.encode())
        for value in range(3):
            run.stdin.write((row % value).encode())
            assert select.select([run.stdout], [], [], 60)[0], "no answer while the pipe is open"
            assert json.loads(run.stdout.readline())["matches"] == ["q"] * (value == 1)
        run.stdin.close()
        assert run.wait(60) == 0


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("rows.csv", "id,speed\n1,5\n2,6\nTotal,11\nSource: X,\n", "looks like totals"),
        ("rows.jsonl", '{"Speed": 9}\n{"speed": 9}\n', "separate columns"),
    ],
)
def test_a_doubtful_row_or_key_gets_a_warning(cli, tmp_path, name, text, warning):
    (tmp_path / name).write_text(text)
    case = experiment({"plugin": "table", "path": name}, {"q": "speed > 8"})
    (tmp_path / "case.toml").write_text(case)
    assert warning in cli("run", "case.toml").stderr

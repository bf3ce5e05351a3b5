"""Text tests and Python see a cell as its file has it, while numbers and dates still compare."""

import json
import re
from random import Random

import pytest
from support.tabular import check_tests, run_functions

ROWS = """printed;phone;speed;folder;version;amount
15 Jan 2024;555 010 200;1.048,5;drafts;9.4.1;1.000000000000000001
20 Feb 2024;555 010 300;7,25;2024-01-31;10.11.12;1.000000000000000000
31 Jan 2025;555 020 200;n/a;inbox;2012.11.10;0.10000000000000001
"""


@pytest.fixture
def table(tmp_path):
    def write(content):
        (tmp_path / "table.dat").write_text(content)
        return {"plugin": "table", "path": "table.dat"}

    return write


def test_a_cell_is_both_its_text_and_its_reading_live_and_in_a_replay(cli, tmp_path, table):
    outcomes = {
        "printed contains 'Jan'": "TFT",
        "printed matches '2025$'": "FFT",
        "printed > '2024-02-01'": "FTT",
        "printed == '2024-01-15'": "TFF",
        "phone == '555 010 300'": "FTF",
        "phone matches '^555 010 '": "TTF",
        "speed == '7,25'": "FTF",
        "speed == 1048.5": "TFF",
        "speed == 'n/a'": "FFT",
        "speed != '7,25'": "TFF",
        "folder != '2024-01-31'": "TFT",
        "folder > '2024-01-31'": "TFT",
        "version == '10.11.12'": "FTF",
        "version != '10.11.12'": "TFT",
        "amount > 1": "TFF",
        "amount == 1.000000000000000001": "TFF",
        "amount == 0.1": "FFT",
    }
    check_tests(cli, tmp_path, table(ROWS), outcomes)
    columns = [f"--column={name}" for name in ROWS.splitlines()[0].split(";")]
    cli("record", "case.toml", "-o", "trace.h5", *columns)
    check_tests(cli, tmp_path, {"plugin": "trace", "path": "trace.h5"}, outcomes, prefix="new")


def test_python_gets_the_text_unless_it_asks_for_the_reading(cli, tmp_path, table):
    source = """
        from datetime import date
        from decimal import Decimal
        def text(phone: str, printed): return (phone, printed) == ("555 010 300", "20 Feb 2024")
        def number(speed: float): return speed == 1048.5
        def decimal(speed: Decimal): return speed == Decimal("7.25")
        def by_hand(item): return item["speed"] is None or float(item["speed"]) == 1048.5
        def day(printed: date): return printed == date(2025, 1, 31)
    """
    expected = {"text": "FTF", "number": "TFF", "decimal": "FTF", "by_hand": "TFT", "day": "FFT"}
    assert run_functions(cli, tmp_path, table(ROWS), source, expected) == expected


def test_json_keeps_its_digits_and_survives_half_an_emoji(cli, tmp_path, table):
    content = r"""
        {"text": "rain \ud83d", "n": 1.10, "at": "2025-03-03t07:00:00z", "in": [0.5, {"n": 2.5}]}
        {"text": "\uDE00\ud83d\ud83d\uDE00", "n": 1.100000000000000001,
         "at": "2025-03-03t09:00+02:00"}
        {"text": "\\ud83d 1.5", "n": 100000000000000000001, "at": "2025-03-03T07:00:00.000000001z"}
    """
    outcomes = {
        "text == 'rain \ufffd'": "TFF",
        "text == '\ufffd\ufffd😀'": "FTF",
        r"text == '\ud83d 1.5'": "FFT",
        "n == '1.10'": "TFF",
        "n > 1.1": "FTT",
        "n > 1e20": "FFT",
        "at == '2025-03-03 07:00'": "TTF",
        "at matches 'z$'": "TFT",
        "in == '[0.5,{\"n\":2.5}]'": "TFF",
    }
    check_tests(cli, tmp_path, table(content), outcomes)


def test_words_end_where_python_says(cli, tmp_path, table):
    draw = Random(1)
    words = ["café", "caf", "Århus", "århus", "Жди", "x_1", " ", " ", "-", "«", "❤️", "\n", "]"]
    texts = ["".join(draw.choices(words, k=draw.randint(1, 4))) for _ in range(300)]
    patterns = [
        *(r"\bÅrhus\b", r"\bcafé\b", r"\bcaf\b", r"caf\B", r"\Brhus", r"(?i)\b(århus|жди)\b"),
        *(r"\A\w+\b", r"\b\w{3}\b", r"\w\W\w", r"\b[\w-]{5}\b", r"\b[^\w\s]", r"\b[^\W\d]{4}\b"),
        *(r"(?m)^caf.\b", r"(?m)\bcaf.?$", r"(?P<word>caf\xe9)\b[]«]", r"\b.+?\b\s", r"\b"),
    ]
    outcomes = {
        f"text matches '{pattern}'": "".join("FT"[bool(re.search(pattern, t))] for t in texts)
        for pattern in patterns
    }
    outcomes[r"text matches '\b\Qcafé\E\b'"] = outcomes[r"text matches '\bcafé\b'"]
    outcomes[r"text matches '\b\p{Lu}rhu[[:lower:]]\b'"] = outcomes[r"text matches '\bÅrhus\b'"]
    assert all("T" in letters and "F" in letters for letters in outcomes.values())
    content = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    check_tests(cli, tmp_path, table(content), outcomes)

"""Which lines of a text table are data: titles, headers, units and totals."""

import pytest
from support.tabular import experiment, outcomes, run_table


@pytest.fixture
def table(cli, tmp_path):
    def run(content, test, status=0, **parameters):
        found, messages = run_table(cli, tmp_path, content, {"q": test}, status, **parameters)
        return messages if status else found["q"]

    return run


@pytest.mark.parametrize(
    ("content", "test", "parameters", "expected"),
    [
        ("10,3\n90,4\n20,0\n", "column0 < 50", {}, "TFT"),
        ("good\t\tloved\nbad\tbook\tdull\n", "column2 == 'loved'", {}, "TF"),
        ("7\n", "column0 == 7", {}, "T"),
        ("[s],[m]\n1,2\n", "column1 == '[m]'", {}, "TF"),
        ("\ufeff\r\n1;2,5\r\n3;4\r\n", "column1 == 2.5", {}, "TF"),
        ("Roads\n1,2\n3,4\n", "column1 == 2", {"header_line": 2}, "TF"),
        ("1\n2,3,4\n5,6,7\n", "column2 == 4", {"short_rows": True}, "FTF"),
    ],
)
def test_without_a_header_the_first_line_is_an_item(table, content, test, parameters, expected):
    assert table(content, test, header=False, **parameters) == expected


PLAIN = {
    "unnamed-index-columns": (",,a,b\nx,y,on,z\nx,z,off,y\n", "a == 'on'", "TF"),
    "unnamed-inner-columns": ("a,,,b\non,x,y,1\noff,x,y,2\n", "a == 'on'", "TF"),
    "unnamed-last-column": ("a,b,\non,x,y\noff,x,y\n", "a == 'on'", "TF"),
    "one-column-of-lists": ("a\nred;blue\ngreen\nred;tan\ntan;blue\n", "a contains 'red'", "TFTF"),
    "one-column-of-prose": ("a\nyes, sir\nno, sir\nno\n", "a contains 'sir'", "TTF"),
    "one-column-with-no-value": ('a\n1\n""\n1\n', "a == 1", "TFT"),
    "years-as-names": ("land,2019,2020\ndk,1,2\n", "`2020` == 2", "T"),
    "totals-of-another-column": ("a,n,b\nx,5,40\ny,6,60\nTotal,11,50\n", "b > 0", "TT"),
    "title-over-figures": ("Roads\na,b\nx,1\n", "b == 1", "T"),
    "title-set-apart": ("Roads\n\na,b\nx,y\n", "b == 'y'", "T"),
    "notes": ("# Roads\n# of Aarhus\na,b\nx,y\n", "b == 'y'", "T"),
    "separator-line": ("sep=;\na;b\nx;y\n", "b == 'y'", "T"),
    "group-names": ("Place,,Flow,\na,b,c,d\nx,y,1,2\n", "d == 2", "T"),
    "postcodes": ("a,b\nN1 9GU,4a\n8000,12\nE2 7DG,7\n2100,3b\n", "b contains 'a'", "TFFF"),
    "marks": ("a,b\nNA,inf\n1,2\n", "b > 5", "TF"),
    "units-in-brackets": ("a,b\n[s],(kg)\n1,2\n", "b == 2", "T"),
    "a-word-in-brackets": ("a\n[deleted]\n1\n", "a == 1", "ET"),
    "totals": ("a;b;c\nx;1,5;9\ny;1.000,5;7\nTotal;1.002,0;8\n", "c > 0", "TT"),
    "totals-after-the-sample": ("a,b\n" + "x,2\n" * 1500 + "Sum,3000\n", "b > 0", "T" * 1500),
    "a-company-called-total": ("a,b\nShell,5\nBP,4\nTotal,7\n", "b == 7", "FFT"),
    "the-word-sum": ("a,b,c\nthe,5,0\nsum,3,0\n", "b == 3", "FT"),
}


@pytest.mark.parametrize("layout", PLAIN)
def test_the_rows_of_data_are_the_items(table, layout):
    content, test, expected = PLAIN[layout]
    assert table(content, test) == expected


LISTS = "a\nred;blue\nred;tan\n"
GROUPS = ",,Flow\na,b,c\nx,y,1\n"
WORDS = "a,b\ns,kg\n1,2\n"


@pytest.mark.parametrize(
    ("content", "key", "value", "test", "expected"),
    [
        ("10,3\n90,4\n", "header", False, "column0 < 50", "TF"),
        ("10,3\n90,4\n", "header_line", 1, "`3` == 4", "T"),
        ("0,1\n5,6\n", "header_line", 1, "`1` == 6", "T"),
        ("1,2\n5,9\n", "header", False, "column0 < 2", "TF"),
        ("a,b\n(D),(D)\n1,2\n", "keep_summary_rows", True, "b == 2", "ET"),
        (LISTS, "header_line", 1, "a contains 'tan'", "FT"),
        (LISTS, "header_line", 2, "blue == 'tan'", "T"),
        (GROUPS, "header_line", 2, "c == 1", "T"),
        ("a,,\nx,1,2\ny,3,4\n", "header_line", 1, "a == 'x'", "TF"),
        (WORDS, "units_row", True, "b == 2", "T"),
        (WORDS, "keep_summary_rows", True, "b == 2", "ET"),
        (WORDS, "header_line", 2, "kg == 2", "T"),
        ("a,b\n(12),(3)\n1,2\n", "keep_summary_rows", True, "a == '(12)'", "TF"),
    ],
)
def test_an_unclear_line_is_refused_with_the_key(table, content, key, value, test, expected):
    assert f"{key} = {str(value).lower()}" in table(content, test, status=2)
    assert table(content, test, **{key: value}) == expected


@pytest.mark.parametrize(("last", "expected"), [(9, "TT"), (7, "TTT")])
def test_totals_are_checked_on_a_pipe_too(cli, tmp_path, last, expected):
    (tmp_path / "case.toml").write_text(
        experiment({"plugin": "table", "path": "-"}, {"q": "b > 0"})
    )
    done = cli("run", "case.toml", "--answers", "-", input=f"a,b\nx,5\ny,4\nTotal,{last}\n")
    assert outcomes(done.stdout, "q") == {"q": expected}

"""Tables as CSV or LaTeX, and figures as PDF, SVG or PNG."""

import math
import re
import unicodedata
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from riffle.errors import InputError
from riffle.log import StrPath

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
LATEX = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # After \\ or a rule, LaTeX would take [ and * for that command's options.
        "*": "{*}",
        "\N{PLUS-MINUS SIGN}": r"$\pm$",
        MISSING: "--",
        MINUS: "$-$",
    }
)
_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # part of the spelling in some scripts
NUMERIC = re.compile(rf"[-+{MINUS}<]? ?\d[\d.,e+-]*%?( \N{{PLUS-MINUS SIGN}} .*)?|{MISSING}|")


def number(value: float, digits: int = 4) -> str:
    """With this many significant digits, but never rounded left of the point."""
    if math.isnan(value):
        return MISSING
    if value == 0 or math.isinf(value) or not 1e-4 <= abs(value) < 1e12:
        return f"{value + 0:.{digits - 1}g}".replace("-", MINUS, int(value < 0))
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    return f"{value:,.{decimals}f}".replace("-", MINUS)


def cell_text(value: Any) -> str:
    if value is None or value is pd.NA:
        return MISSING
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}".replace("-", MINUS)
    return number(float(value)) if isinstance(value, Real) else str(value)


def as_text(table: pd.DataFrame) -> tuple[list[str], list[list[str]], list[bool]]:
    """The headings, the rows, and which columns hold numbers."""
    table = _with_named_index(table)
    rows = [[cell_text(value) for value in row] for row in table.itertuples(index=False)]
    numeric = [
        all(NUMERIC.fullmatch(row[place]) for row in rows) for place in range(table.shape[1])
    ]
    return [str(name) for name in table.columns], rows, numeric


def _latex_text(text: str) -> str:
    return "".join(map(_typesettable, text)).translate(LATEX)


def _typesettable(letter: str) -> str:
    """LaTeX stops at a control character, and at invisible marks such as those of direction."""
    category = unicodedata.category(letter)
    if category == "Cf" and letter not in _JOINERS:
        return ""
    return " " if category in ("Cc", "Cs", "Zl", "Zp") else letter


def to_latex(table: pd.DataFrame) -> str:
    """A tabular for the booktabs package, with every text escaped."""
    headings, rows, numeric = as_text(table)
    head, *body = (" & ".join(map(_latex_text, row)) + r" \\" for row in [headings, *rows])
    columns = "".join("r" if right else "l" for right in numeric)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def to_csv(table: pd.DataFrame) -> str:
    """At full precision. A text that a spreadsheet would run gets an apostrophe before it."""

    def inert(value: Any) -> Any:
        risky = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n'"))
        return "'" + value if risky else value

    table = _with_named_index(table).astype(object).map(inert).rename(columns=inert)
    return table.to_csv(index=False, lineterminator="\r\n")


def _with_named_index(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index() if any(table.index.names) else table


def save(thing: Any, path: StrPath) -> Path:
    """Writes a table as .csv or .tex, or a figure as .pdf, .svg or .png, by the suffix."""
    path = Path(path)
    suffix = path.suffix.lower()
    is_table = isinstance(thing, pd.DataFrame)
    allowed = (".csv", ".tex") if is_table else (".pdf", ".svg", ".png")
    if suffix not in allowed:
        kind = "table" if is_table else "figure"
        raise InputError(f"cannot save a {kind} as {path}; end the name in {' or '.join(allowed)}")
    if is_table:
        contents = (to_csv if suffix == ".csv" else to_latex)(thing).encode()
    else:
        from riffle.plots.style import render  # matplotlib takes a while to load

        contents = render(thing, suffix[1:])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)
    return path

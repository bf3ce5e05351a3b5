"""One look for every figure: a paper's full width, and series that differ in print and to the
colour-blind. The settings apply only inside these functions, never to the user's own plots."""

import functools
import io
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from riffle.plots import _fonts

WIDTH = 7.0
INK = "#222222"
GREY = "#8a8a8a"
SHADE = "#f0ede6"
# Okabe and Ito's palette without its yellow, and then two of Paul Tol's.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255")
MARKERS = "os^DvPX<>"
LONGEST_LABEL = 48

STYLE: Any = {
    "font.size": 8.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.usetex": False,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "figure.labelsize": 8.5,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "riffle",
}
P = ParamSpec("P")


class Chart(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_svg_(self) -> str:
        return render(self, "svg").decode()


def styled(draw: Callable[P, Figure]) -> Callable[P, Figure]:
    @functools.wraps(draw)
    def with_style(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with matplotlib.rc_context(STYLE), _fonts.quiet():
            figure = draw(*args, **kwargs)
            _fonts.add_fallbacks(figure)
            return figure

    return with_style


def render(figure: Figure, form: str) -> bytes:
    """The same bytes for the same figure: no date is stored."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form)
    output = io.BytesIO()
    with matplotlib.rc_context(STYLE), _fonts.quiet():
        lacking = _fonts.add_fallbacks(figure)
        figure.savefig(output, format=form, metadata=undated, dpi=200)
    if form != "svg":  # There the viewer draws the text, and has more fonts.
        _fonts.warn_of(lacking)
    return output.getvalue()


def plain(name: object, longest: int = LONGEST_LABEL) -> str:
    """A user's name as a label: short enough to fit, and never taken for a formula."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) > longest:
        text = text[: longest // 2] + "\N{HORIZONTAL ELLIPSIS}" + text[1 - longest // 2 :]
    return text.replace("$", r"\$")


def panels(count: int, height: float, across: int = 3, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, in rows of `height` inches."""
    count = max(count, 1)
    rows = math.ceil(count / across)
    figure = Chart(figsize=(WIDTH, 0.6 + height * rows), layout="constrained")
    grid = list(figure.subplots(rows, math.ceil(count / rows), squeeze=False, **shared).flat)
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def looks(names: Iterable[Any], oracles: Iterable[Any] = ()) -> dict[Any, dict[str, Any]]:
    """A colour, marker and line for each name. Oracles are dashed, and black or grey."""
    oracles = set(oracles)
    found: dict[Any, dict[str, Any]] = {}
    counts = {True: 0, False: 0}
    for name in dict.fromkeys(names):
        oracle = name in oracles
        place = counts[oracle]
        counts[oracle] += 1
        colours = (INK, GREY) if oracle else COLOURS
        found[name] = {
            "color": colours[place % len(colours)],
            "marker": "x+1"[place % 3] if oracle else MARKERS[place % len(MARKERS)],
            "linestyle": "--" if oracle else ("-", "-.", ":")[place // len(colours) % 3],
        }
    return found


def legend(figure: Figure, entries: Mapping[str, Any]) -> None:
    """Above the panels, where it hides no data. The figure grows to hold it."""
    if not entries:
        return
    fitting = max(1, int(108 / (max(map(len, entries)) + 7)))
    rows = math.ceil(len(entries) / fitting)
    figure.legend(
        list(entries.values()),
        list(entries),
        loc="outside upper center",
        ncols=math.ceil(len(entries) / rows),
        columnspacing=1.4,
        handletextpad=0.5,
    )
    figure.set_figheight(figure.get_figheight() + 0.17 * rows)


def cost_label(unit: str) -> str:
    return "Cost per item" + (f" ({plain(unit)})" if unit else "")

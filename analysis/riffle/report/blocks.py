"""What a section is given, and the blocks that it yields. All their texts are plain text."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from riffle.detection import HORIZON
from riffle.log import StrPath


@dataclass(frozen=True)
class Options:
    title: str | None = None
    baseline: str | None = None  # by default gt, else the cheapest strategy
    horizon: int = HORIZON
    export: StrPath | None = None  # a folder for each table and figure as a file
    force: bool = False  # replace a file that is not an earlier report
    truth: StrPath | None = None  # a trace or an exact run, for the true recall under a promise


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Caution:
    """Something that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Listing:
    """Folded away until the reader opens it."""

    title: str
    text: str


@dataclass(frozen=True)
class Table:
    """`name` names its files under --export. The page and LaTeX show `shown`; the CSV file holds
    `data`, the unrounded numbers, if that is given."""

    name: str
    shown: pd.DataFrame
    caption: str
    data: pd.DataFrame | None = None


@dataclass(frozen=True)
class Plot:
    name: str
    figure: Figure
    caption: str


Block = Text | Caution | Listing | Table | Plot

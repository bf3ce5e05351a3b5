"""Fonts for the letters that a figure's own font lacks, such as those of Chinese and Japanese."""

import contextlib
import functools
import logging
import warnings
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

MOST_SHOWN = 10
_gathered: ContextVar[set[str] | None] = ContextVar("gathered", default=None)


def add_fallbacks(figure: Figure) -> set[str]:
    """Gives each text the installed fonts that it needs. Returns the letters that none has."""
    needs = {text: letters for text in figure.findobj(Text) if (letters := _lacked_by(text))}
    lacking = set[str]().union(*needs.values())
    while lacking and (best := _best_family(frozenset(lacking))):
        family, drawn = best
        lacking -= drawn
        for text, letters in needs.items():
            if letters & drawn:
                text.set_fontfamily([*text.get_fontfamily(), family])
    return lacking


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Matplotlib speaks of each missing letter, and of each fallback whose weight is a bit off."""

    def is_news(record: logging.LogRecord) -> bool:
        return "Failed to find font weight" not in str(record.msg)

    logger = logging.getLogger(font_manager.__name__)
    logger.addFilter(is_news)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
            yield
    finally:
        logger.removeFilter(is_news)


def warn_of(lacking: set[str]) -> None:
    if (gathered := _gathered.get()) is not None:
        gathered |= lacking
    elif lacking:
        shown = "".join(sorted(lacking)[:MOST_SHOWN]) + "..." * (len(lacking) > MOST_SHOWN)
        warnings.warn(
            f'no installed font has "{shown}", so PDF and PNG figures show boxes there; install '
            "one that does, such as Noto Sans CJK for Chinese, Japanese and Korean",
            stacklevel=4,
        )


@contextlib.contextmanager
def one_warning() -> Iterator[None]:
    """For all the figures that are saved within."""
    lacking: set[str] = set()
    before = _gathered.set(lacking)
    try:
        yield
    finally:
        _gathered.reset(before)
    warn_of(lacking)


def _lacked_by(text: Text) -> set[str]:
    if text.get_text().isascii() or not text.get_visible():
        return set()
    letters = {letter for letter in text.get_text() if letter.isprintable()}
    for family in text.get_fontfamily():
        file = font_manager.findfont(font_manager.FontProperties(family=[family]))
        letters -= _drawn_by(file, letters)
    return letters


def _drawn_by(file: str, letters: Iterable[str]) -> set[str]:
    font = font_manager.get_font(file)
    return {letter for letter in letters if font.get_char_index(ord(letter))}


@functools.cache
def _best_family(letters: frozenset[str]) -> tuple[str, set[str]] | None:
    """The first of those that have the most of the letters, and the letters that it has."""
    offers = [(family, _drawn_by(file, letters)) for family, file in _installed().items()]
    return max((offer for offer in offers if offer[1]), key=lambda o: len(o[1]), default=None)


@functools.cache
def _installed() -> dict[str, str]:
    """A file for each family, those without serifs first."""
    manager = font_manager.fontManager
    # Matplotlib keeps its list on disk, and never looks for fonts that were installed later.
    for file in sorted(set(font_manager.findSystemFonts()) - {f.fname for f in manager.ttflist}):
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # not a font that it can draw
            manager.addfont(file)
    fonts = sorted(manager.ttflist, key=lambda f: ("Sans" not in f.name, "Mono" in f.name, f.name))
    return {
        font.name: font.fname
        for font in fonts
        if Path(font.fname).is_file() and not font.name.startswith("Last Resort")  # all boxes
    }

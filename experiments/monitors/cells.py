"""Numbers as the page shows them."""

import math

from riffle.export import MINUS, MISSING


def number(value: float, digits: int = 0) -> str:
    if math.isnan(value):
        return MISSING
    return f"{round(value, digits) + 0:.{digits}f}".replace("-", MINUS)  # + 0 unsigns a zero


def with_margin(mean: float, high: float, digits: int = 0) -> str:
    if math.isnan(high):
        return number(mean, digits)
    return f"{number(mean, digits)} \N{PLUS-MINUS SIGN} {number(high - mean, digits)}"

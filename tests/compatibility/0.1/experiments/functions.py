"""Filters and features that take and return each kind of thing that the manual names."""

import re
from datetime import UTC, date, datetime

import numpy as np

LIMITS = {}


def load():
    LIMITS["speed"] = LIMITS.get("speed", 0) + 40


def is_slow(speed: float) -> bool:
    return speed < LIMITS["speed"]


def words(note: str) -> list[str]:
    return note.split()


def is_long(words: list[str], least=3):
    return len(words) >= least


def day(count: int) -> datetime:
    return datetime(2020, 1, 1 + count, tzinfo=UTC)


def is_early(day: date):
    return day < date(2020, 1, 5)


def odd(count: int):
    return None if count == 0 else count % 2 == 1


def is_odd(odd: bool):
    return odd


def is_dry(rain: float | None):
    return rain is None or rain == 0


def is_wet(rain: int):
    return np.int64(rain) > 2


def is_ring(item):
    return re.search("^r", item["road"])


def is_north(speed, **rest):
    return int(isinstance(speed, str) and "speed" not in rest and rest["road"] == "north")


def is_south(road):
    return {"south": True, "north": None, "ring": "a label"}[road]

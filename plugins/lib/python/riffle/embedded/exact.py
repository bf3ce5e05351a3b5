"""The exact forms of abi.h that need Python's own classes. values.cpp reads the others."""

import functools
import struct
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from enum import IntEnum
from typing import Any, Self, TypeGuard
from uuid import UUID
from zoneinfo import ZoneInfo

from riffle.embedded.user_code import with_zone

_TIME = struct.Struct("<Bqq")
_EPOCH = datetime(1970, 1, 1)


class Kind(IntEnum):
    TEXT = 4
    WIDE_INTEGER = 6
    DECIMAL = 7
    UUID = 8
    TIMESTAMP = 9
    DATE = 10
    TIME_OF_DAY = 11
    DURATION = 12
    WRITTEN = 16


class Written(str):
    """A number as its file spells it, such as 1.234,5, which float() and int() still read."""

    plain: str

    @classmethod
    def of(cls, written: str, plain: str) -> Self:
        cell = cls(written)
        cell.plain = plain
        return cell

    def __float__(self) -> float:
        return float(self.plain)

    def __int__(self) -> int:
        return int(self.plain)


def unpack(packed: bytes) -> object:
    kind = packed[0]
    if kind == Kind.WIDE_INTEGER:
        return int(packed[1:])
    if kind == Kind.DECIMAL:
        return Decimal(packed[1:].decode())
    if kind == Kind.UUID:
        return UUID(bytes=packed[1:])
    _, seconds, nanos = _TIME.unpack_from(packed)
    length = timedelta(0, seconds, nanos // 1000)
    if kind == Kind.DATE:
        return (_EPOCH + length).date()
    if kind == Kind.TIME_OF_DAY:
        return (_EPOCH + length).time()
    if kind == Kind.DURATION:
        return _with_nanos("Timedelta", seconds, nanos) or length
    moment: datetime = _with_nanos("Timestamp", seconds, nanos) or _EPOCH + length
    zone = packed[_TIME.size :].decode()
    return with_zone(moment).astimezone(_zone(zone)) if zone else moment


def _with_nanos(subclass: str, seconds: int, nanos: int) -> Any:
    """Python's classes stop at microseconds. As in pyarrow, pandas' subclasses hold the rest."""
    if nanos % 1000 == 0:
        return None
    try:
        import pandas  # slow, and optional

        return getattr(pandas, subclass)(seconds * 10**9 + nanos)
    except (ImportError, ValueError, OverflowError):  # pandas has the years 1677 to 2262
        return None


@functools.cache
def _zone(name: str) -> tzinfo | None:
    if name[0] in "+-":
        return datetime.strptime(name, "%z").tzinfo
    return UTC if name == "UTC" else ZoneInfo(name)


def may_be_json(value: object) -> TypeGuard[str]:
    """Without an exact form, nothing tells such a text from a collection."""
    return isinstance(value, str) and value.startswith(("[", "{"))


def pack(value: object) -> tuple[object, bytes] | None:
    """The nearest value that every plugin knows, and the exact form. None for a collection."""
    if isinstance(value, Written):
        return value.plain, bytes([Kind.WRITTEN]) + value.encode()
    if may_be_json(value):
        return value, bytes([Kind.TEXT]) + str.encode(value)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return str(value), bytes([Kind.WIDE_INTEGER]) + str(value).encode()
    if isinstance(value, Decimal):
        return str(value), bytes([Kind.DECIMAL]) + str(value).encode()
    if isinstance(value, UUID):
        return str(value), bytes([Kind.UUID]) + value.bytes
    if isinstance(value, datetime):
        return value, _pack_time(Kind.TIMESTAMP, with_zone(value) - with_zone(_EPOCH)) + b"UTC"
    if isinstance(value, date):
        return value.isoformat(), _pack_time(Kind.DATE, value - _EPOCH.date())
    if isinstance(value, time) and value.tzinfo is None:
        since_midnight = datetime.combine(_EPOCH, value) - _EPOCH
        return value.isoformat(), _pack_time(Kind.TIME_OF_DAY, since_midnight)
    if isinstance(value, timedelta):
        return value.total_seconds(), _pack_time(Kind.DURATION, value)
    return (value, b"") if value is None or isinstance(value, int | float | str | bytes) else None


def _pack_time(kind: Kind, length: timedelta) -> bytes:
    nanos = 1000 * length.microseconds + getattr(length, "nanoseconds", 0)
    return _TIME.pack(kind, 86_400 * length.days + length.seconds, nanos)

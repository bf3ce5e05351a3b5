"""Fields as a function's annotations ask for them, and its results as the host takes them."""

import json
import math
import re
import types
import typing
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from riffle.embedded.user_code import with_zone
from riffle.errors import BadInput

TEXT_HINT = (
    "The cells of a text file arrive as str. Annotate a parameter to convert: `speed: float`."
)


def _to_float(cell: Any) -> float | None:
    number = float(cell)
    return None if math.isnan(number) else number


def _to_int(cell: Any) -> int:
    number = Decimal(cell)
    if number != number.to_integral_value() or not math.isfinite(number):
        raise ValueError(cell)
    return int(number)


def _to_bool(cell: Any) -> bool:
    return bool(("false", "true", "0", "1").index(str(cell).lower()) % 2)


def _to_datetime(cell: Any) -> datetime:
    return with_zone(cell if isinstance(cell, datetime) else datetime.fromisoformat(cell))


def from_json(cell: Any) -> Any:
    return json.loads(cell)


_CONVERTERS: dict[object, Callable[[Any], Any]] = {
    str: str,
    float: _to_float,
    int: _to_int,
    bool: _to_bool,
    datetime: _to_datetime,
    date: lambda cell: _to_datetime(cell).date(),
    list: from_json,
    dict: from_json,
    set: lambda cell: set(from_json(cell)),
    tuple: lambda cell: tuple(from_json(cell)),
}


def reader(annotation: Any, names: dict[str, Any]) -> tuple[Callable[[Any], Any] | None, bool]:
    """What converts a field for a parameter so annotated, and whether the parameter takes None."""
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, names)
        except NameError:  # imported for type checkers only
            return None, "None" in annotation
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    options = typing.get_args(annotation) if is_union else (annotation,)
    kinds = [typing.get_origin(kind) or kind for kind in options if kind is not types.NoneType]
    if set(kinds) == {int, float}:
        kinds = [float]
    return _CONVERTERS.get(kinds[0]) if len(kinds) == 1 else None, types.NoneType in options


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's scalars and arrays as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def as_outcome(result: object) -> bool:
    """Strict, since a label such as "NEGATIVE" or a score of 0.01 would count as true."""
    result = _plain(result)
    if result is None or isinstance(result, re.Match) or result in (False, True):
        return bool(result)
    raise BadInput(
        f"it returned {result!r:.80}, not True or False; return a comparison, or make it a feature"
    )


def as_feature(result: object) -> tuple[object, bool]:
    """The value for the host, and whether it is a collection written as JSON."""
    result = _plain(result)
    if result is None or isinstance(result, int | float | str | bytes | datetime):
        return result, False
    return json.dumps(result, ensure_ascii=False, default=_as_json), True


def _as_json(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value)
    if hasattr(value, "tolist"):
        return _plain(value)
    raise BadInput(
        f"it returned a {type(value).__name__}; a feature is a number, text, bytes, datetime or "
        "None, or a list, set or dict of numbers and texts"
    )

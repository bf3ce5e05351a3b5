"""Fields as a function's annotations ask for them, and its results as the host takes them."""

import functools
import inspect
import json
import math
import re
import types
import typing
from collections.abc import Callable, Iterable, Mapping, Set, Sized
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from riffle.embedded import exact
from riffle.embedded.user_code import with_zone
from riffle.errors import BadInput

TEXT_HINT = (
    "The cells of a text file arrive as str. Annotate a parameter to convert: `speed: float`."
)
BATCH_TEXT_HINT = TEXT_HINT.replace("float", "list[float]")


def own_type(cell: Any) -> Any:
    """A cell that has an exact form comes as a tuple of that and its plain value."""
    return cell[0] if isinstance(cell, tuple) else cell


def converted(cell: Any, convert: Callable[[Any], Any]) -> Any:
    """From the cell's own type where that fits, and else from its plain value."""
    if not isinstance(cell, tuple):
        return convert(cell)
    own, plain = cell
    if plain is None:  # NaN
        return None
    if isinstance(own, exact.Written):
        return convert(own if convert is str else plain)
    if convert is str:
        return str(plain)
    try:
        return convert(own)
    except (ValueError, TypeError):
        return convert(plain)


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


def _to_collection(annotation: Any, cell: Any) -> Any:
    if isinstance(cell, list | dict):
        return _shaped(annotation, cell)
    kind = typing.get_origin(annotation) or annotation
    return kind(from_json(cell)) if kind in (set, tuple) else from_json(cell)


def _shaped(annotation: Any, value: Any) -> Any:
    """A map is a list of pairs, and becomes a dict wherever the annotation has one."""
    options = [option for option in _options(annotation) if option is not types.NoneType]
    if len(options) != 1 or not isinstance(value, list):
        return value
    kind, inner = typing.get_origin(options[0]) or options[0], typing.get_args(options[0])
    if kind is dict:
        if not all(isinstance(pair, tuple) for pair in value):
            raise ValueError(value)
        return {key: _shaped(inner[-1] if inner else Any, item) for key, item in value}
    if kind is list and inner and any(isinstance(element, list) for element in value):
        return [_shaped(inner[0], element) for element in value]
    return kind(value) if kind in (set, tuple) else value


def _options(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


_CONVERTERS: dict[object, Callable[[Any], Any]] = {
    str: str,
    float: _to_float,
    int: _to_int,
    bool: _to_bool,
    datetime: _to_datetime,
    date: lambda cell: _to_datetime(cell).date(),
    time: lambda cell: cell if isinstance(cell, time) else time.fromisoformat(cell),
    Decimal: lambda cell: Decimal(str(cell)),
    UUID: lambda cell: UUID(bytes=cell) if isinstance(cell, bytes) else UUID(str(cell)),
}


def reader(annotation: Any, names: dict[str, Any]) -> tuple[Callable[[Any], Any] | None, bool]:
    """What converts a field for a parameter so annotated, and whether the parameter takes None."""
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, names)
        except NameError:  # imported for type checkers only
            return None, "None" in annotation
    options = [option for option in _options(annotation) if option is not types.NoneType]
    takes_none = types.NoneType in _options(annotation)
    kinds = [typing.get_origin(option) or option for option in options]
    if set(kinds) == {int, float}:
        kinds = [float]
    if len(kinds) != 1:
        return None, takes_none
    if kinds[0] in (list, dict, set, tuple):
        return functools.partial(_to_collection, options[0]), takes_none
    return _CONVERTERS.get(kinds[0]), takes_none


def element_reader(
    annotation: Any, names: dict[str, Any]
) -> tuple[Callable[[Any], Any] | None, bool]:
    """The same for a parameter that gets a list. Raises TypeError if a list does not fit it."""
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, names)
        except NameError:
            return None, "None" in annotation
    if typing.get_origin(annotation) is typing.Annotated:
        annotation = typing.get_args(annotation)[0]
    for option in _options(annotation):
        kind = typing.get_origin(option) or option
        if kind in (Any, inspect.Parameter.empty):
            return None, False
        if isinstance(kind, type) and issubclass(list, kind):
            element = next(iter(typing.get_args(option)), Any)
            return reader(getattr(element, "__forward_arg__", element), names)
    raise TypeError(annotation)


def as_batch(returned: Any, count: int) -> list[object]:
    results = _plain(returned)
    is_ordered = isinstance(results, Sized) and isinstance(results, Iterable)
    is_table = hasattr(results, "columns")  # which iterates over those
    if not is_ordered or is_table or isinstance(results, str | bytes | Mapping | Set):
        raise BadInput(
            f"it returned {results!r:.80} ({type(returned).__name__}); with `batch`, return a list "
            "that has a result for each item"
        )
    if len(results := list(results)) != count:
        raise BadInput(f"it returned {len(results)} results for {count} items")
    return results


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


def as_feature(result: object) -> tuple[object, object]:
    """The value for the host and its packed exact form. For a collection: JSON and its reading."""
    result = _plain(result)
    if forms := exact.pack(result):
        return forms
    text = json.dumps(result, ensure_ascii=False, default=_as_json)
    return text, from_json(text)


def _as_json(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value)
    if hasattr(value, "tolist"):
        return _plain(value)
    if isinstance(value, Decimal | UUID | date | time):
        return str(value)
    raise BadInput(
        f"it returned a {type(value).__name__}; a feature is a number, text, bytes, time, UUID or "
        "None, or a list, set or dict of numbers and texts"
    )

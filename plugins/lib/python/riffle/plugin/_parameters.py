"""A plugin's parameters: declared once in its class, and checked by the host like any other's."""

import inspect
import math
import types
import typing
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack

from riffle.errors import BadInput

T = TypeVar("T")

_TYPES: dict[object, int] = {bool: 1, int: 2, float: 3, str: 4, Path: 4}  # as in abi.h


class Flag(IntFlag):  # as in abi.h
    REQUIRED = 1
    LIST = 2
    RANGE = 4
    PATH = 8
    MIN_EXCLUDED = 16
    MAX_EXCLUDED = 32


class Limits(TypedDict, total=False):
    at_least: float
    above: float
    at_most: float
    below: float
    one_of: Sequence[str]


@dataclass
class Declared:
    default: Any
    help: str
    limits: Limits
    is_required: bool = False


def param(default: T, help: str, **limits: Unpack[Limits]) -> T:
    """Declares a parameter in a class body: `z: float = param(1.96, "The quantile", above=0)`.

    Its type is the annotation, else that of the default: bool, int, float, str or Path; a list of
    one; a tuple of two numbers, for a range; or any of these `| None`.
    """
    return typing.cast(T, Declared(default, help, limits))


def required(help: str, **limits: Unpack[Limits]) -> Any:
    """Declares a parameter that the experiment must give. It needs an annotation."""
    return Declared(None, help, limits, is_required=True)


class Parameter:
    """What the bridge reads into a riffle_param."""

    def __init__(self, name: str, declared: Declared, annotation: Any) -> None:
        limits, default = declared.limits, declared.default
        if unknown := sorted(set(limits) - set(Limits.__annotations__)):
            known = ", ".join(Limits.__annotations__)
            raise BadInput(f'parameter "{name}" has no limit "{unknown[0]}"; use one of {known}')
        self._shape, self._element = _parts(annotation or _type_of(default))
        if self._element not in _TYPES:
            raise BadInput(
                f'annotate parameter "{name}" as bool, int, float, str or Path; a list of one; '
                "a tuple of two numbers; or any of these | None"
            )
        self.name, self.help, self.type = name, str(declared.help), _TYPES[self._element]
        self.low = limits.get("above", limits.get("at_least", -math.inf))
        self.high = limits.get("below", limits.get("at_most", math.inf))
        self.choices = tuple(limits.get("one_of", ()))
        self.default = _for_host(default)
        holds = {
            Flag.REQUIRED: declared.is_required,
            Flag.LIST: self._shape is list,
            Flag.RANGE: self._shape is tuple,
            Flag.PATH: self._element is Path,
            Flag.MIN_EXCLUDED: "above" in limits,
            Flag.MAX_EXCLUDED: "below" in limits,
        }
        self.flags: int = sum(flag for flag in Flag if holds[flag])

    def from_host(self, value: Any) -> Any:
        if value is None:
            return None
        return self._shape(map(self._element, value)) if self._shape else self._element(value)


def parameters_of(plugin: type) -> list[Parameter]:
    """In the order written, a base class's first."""
    found: dict[str, Parameter] = {}
    for owner in reversed(plugin.__mro__):
        # A copy, since from Python 3.14 reading the annotations adds to the class.
        for name, value in dict(vars(owner)).items():
            if isinstance(value, Declared):
                annotation = inspect.get_annotations(owner).get(name)
                if isinstance(annotation, str):
                    annotation = eval(annotation, vars(inspect.getmodule(owner)))
                found[name] = Parameter(name, value, annotation)
            elif name in found:  # a subclass's own default
                found[name].default = _for_host(value)
                found[name].flags &= ~int(Flag.REQUIRED)
    return list(found.values())


def _type_of(default: Any) -> Any:
    if isinstance(default, list | tuple) and default:
        return types.GenericAlias(type(default), tuple({_type_of(each) for each in default}))
    return Path if isinstance(default, Path) else type(default)


def _parts(annotation: Any) -> tuple[Any, Any]:
    """list, tuple or None; and the type of an element, or None if it is not one type."""
    shape = typing.get_origin(annotation)
    kinds = set(typing.get_args(annotation)) - {types.NoneType}
    if shape is None:
        return None, annotation
    if kinds == {int, float}:
        kinds = {float}
    if len(kinds) == 1 and shape in (typing.Union, types.UnionType):
        return _parts(kinds.pop())
    return shape, kinds.pop() if len(kinds) == 1 and shape in (list, tuple) else None


def _for_host(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_for_host, value))
    return str(value) if isinstance(value, Path) else value

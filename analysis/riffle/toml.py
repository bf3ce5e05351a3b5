"""Python's values as those of an experiment file."""

import json
import os
from collections.abc import Mapping
from datetime import date, time
from typing import Any

import numpy as np

from riffle.errors import InputError


def toml_value(value: Any, key: str = "") -> str:
    """On one line. NumPy's values, paths, tuples and ranges stand for the plain ones."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, Mapping):
        return "{ " + ", ".join(toml_entries(value, key + ".")) + " }"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(toml_value(entry, key) for entry in value) + "]"
    raise InputError(
        f"{key} is {value!r}, which an experiment cannot hold; "
        "use a number, a text, a bool, a list or a dict, or leave the key out"
    )


def toml_entries(table: Mapping[str, Any], prefix: str = "") -> list[str]:
    return [
        f"{toml_value(str(key))} = {toml_value(value, f'{prefix}{key}')}"
        for key, value in table.items()
    ]

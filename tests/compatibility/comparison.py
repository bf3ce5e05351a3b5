"""Compares a frozen description with today's: additions pass, and nothing else does."""

import json
from math import inf

# The keys whose values may change in one direction: whether `now` still serves a user of `then`.
LOOSER = {
    "includes": lambda then, now: set(then) <= set(now),
    "requires": lambda then, now: set(now) <= set(then),
    "positions": lambda then, now: now[: len(then)] == then,
    "lowest": lambda then, now: _bound(now, -inf) <= _bound(then, -inf),
    "highest": lambda then, now: _bound(now, inf) >= _bound(then, inf),
}


def _bound(value, none):
    return none if value is None else value


def losses(then, now, where=()):
    """A line for each thing in `then` that `now` lacks or has changed."""
    name = " / ".join(where)
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                yield from losses(value, now[key], (*where, key))
            else:
                yield f"{' / '.join((*where, key))}: gone"
    elif then != now and not (where[-1] in LOOSER and LOOSER[where[-1]](then, now)):
        yield f"{name}: was {json.dumps(then)}, is {json.dumps(now)}"


def to_text(value, indent=""):
    """JSON in which whatever fits on a line is on one."""
    line = json.dumps(value)
    if len(line) <= 80 or not isinstance(value, dict):
        return line
    inner = indent + " "
    entries = (f"{inner}{json.dumps(key)}: {to_text(part, inner)}" for key, part in value.items())
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"

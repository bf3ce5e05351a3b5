"""What decides the results of a function in memory, for `remember`: its code, and all that it can
reach. What is in doubt counts. Only a name that is written to and never read is left out."""

import copyreg
import dis
import functools
import hashlib
import importlib
import importlib.util
import inspect
import io
import pickle
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

READS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD", "LOAD_NAME")
STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
# Methods that only write to their object; the second kind, if their result is thrown away.
APPENDS = {"append", "appendleft", "extend"}
UPDATES = {"add", "update", "put"}
PLAIN = (type(None), bool, int, float, complex, str, bytes)


def of_code(function: Any) -> str:
    """A quick one, of the code alone. It tells two lambdas apart in a log."""
    inner = inspect.unwrap(getattr(function, "func", function))
    code = getattr(inner if inspect.isroutine(inner) else type(inner).__call__, "__code__", None)
    parts = _code_parts(code) if code else [type(function).__qualname__]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def of_results(function: Any) -> str:
    whole = _Walk(set())
    digest = whole.digest(function)
    unread = whole.written - whole.read
    return _Walk(unread).digest(function) if unread else digest


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


def _code_parts(code: CodeType) -> list[object]:
    parts: list[object] = []
    for own in _codes(code):
        parts += own.co_code, own.co_names, own.co_varnames, own.co_exceptiontable
        for constant in own.co_consts:
            if isinstance(constant, frozenset):
                parts.append(sorted(map(ascii, constant)))
            elif not isinstance(constant, CodeType):
                parts.append(constant)
    return parts


def _uses(code: CodeType) -> tuple[set[str], set[str]]:
    """The names that it reads, and those that it writes to. `n += 1`, `seen[key] = 1` and
    `calls.append(x)` only write, though they load the name."""
    steps = list(dis.get_instructions(code))
    starts = [
        step.positions and (step.positions.lineno, step.positions.col_offset) for step in steps
    ]
    discarded = {starts[at - 1] for at, step in enumerate(steps) if step.opname == "POP_TOP"}
    loads: list[str | None] = []
    latest: dict[object, int] = {}  # of the loads, by where their expression starts
    written = set()
    for step, start in zip(steps, starts, strict=True):
        target = latest.get(start) if start and None not in start else None
        name = None if target is None else loads[target]
        mutators = APPENDS | UPDATES if start in discarded else APPENDS
        mutates = step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in mutators
        if step.opname in STORES:
            # An attribute that is merely set may be for a library's code to read.
            written.update([step.argval] * (step.opname != "STORE_ATTR"))
            mutates = name == step.argval
        if target is not None and name and (mutates or step.opname == "STORE_SUBSCR"):
            written.add(name)
            loads[target] = None
        elif step.opname in READS:
            latest[start] = len(loads)
            loads.append(step.argval)
    read = set(filter(None, loads))
    if "getattr" in read:
        read.update(own for own in code.co_consts if isinstance(own, str))
    return read, written


def _is_users(file: str | None) -> bool:
    """Not a library's, whose globals and classes are taken to stay as they are."""
    return file is not None and not ("-packages/" in file or file.startswith(_standard_places()))


@functools.cache
def _standard_places() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), "<frozen ", "built-in", "frozen"


def _is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return (
        module is None
        or kind.__module__ == "__main__"
        or _is_users(getattr(module, "__file__", None))
    )


class _Trial(pickle.Pickler):
    """Finds out whether an object is only data. Functions and classes are not in question."""

    def persistent_id(self, value: Any) -> int | None:
        return 0 if isinstance(value, type | FunctionType) or _is_tensor(value) else None


def _is_data(value: object) -> bool:
    try:
        _Trial(io.BytesIO(), 5, buffer_callback=lambda _: None).dump(value)
    except Exception:
        return False
    return True


def _is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


class _Walk:
    def __init__(self, left_out: set[str]) -> None:
        self._left_out = left_out
        self.read: set[str] = set()
        self.written: set[str] = set()

    def digest(self, root: Any) -> str:
        hasher = hashlib.sha256()
        seen: dict[int, tuple[int, object]] = {}  # Each is kept, so that its id stays its own.
        waiting = [root]
        while waiting:
            value = waiting.pop()
            if type(value) in PLAIN:
                hasher.update(f"{value!a};".encode())
            elif isinstance(value, pickle.PickleBuffer):
                hasher.update(value.raw())
            elif id(value) in seen and type(value) is not tuple:
                hasher.update(f"again {seen[id(value)][0]};".encode())
            else:
                seen[id(value)] = len(seen), value
                parts = list(self._parts(value))
                hasher.update(f"{type(value).__qualname__} {len(parts)};".encode())
                waiting += parts
        return hasher.hexdigest()

    def _parts(self, value: Any) -> Iterable[object]:
        kind = type(value)
        if kind in (list, tuple):
            return list(value)
        if kind is dict:
            return list(value.items())
        if kind in (set, frozenset):
            return sorted(
                value, key=lambda own: ascii(own) if isinstance(own, (*PLAIN, tuple)) else ""
            )
        if isinstance(value, FunctionType):
            return self._of_function(value)
        if isinstance(value, type):
            own = [self._members(vars(base)) for base in value.__mro__ if _is_users_class(base)]
            return [value.__qualname__, *own]
        if isinstance(value, ModuleType):
            is_followed = _is_users(getattr(value, "__file__", None))
            return [value.__name__, self._members(vars(value)) if is_followed else None]
        if _is_tensor(value):
            flat = value.detach().cpu().to_dense().contiguous().reshape(-1)
            return [
                str(value.dtype),
                tuple(value.shape),
                flat.view(sys.modules["torch"].uint8).numpy(),
            ]
        return self._of_object(value)

    def _of_function(self, function: FunctionType) -> Iterator[object]:
        code = function.__code__
        yield ascii([_code_parts(code), str(function.__annotations__)])
        yield function.__defaults__, function.__kwdefaults__, self._named(vars(function))
        reached = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                reached[name] = cell.cell_contents
            except ValueError:  # not assigned yet
                continue
        for own in _codes(code) if _is_users(code.co_filename) else ():
            read, written = _uses(own)
            self.read |= read
            self.written |= written
            for step in dis.get_instructions(own):
                if (
                    step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
                    and step.argval in function.__globals__
                ):
                    reached[step.argval] = function.__globals__[step.argval]
                elif step.opname == "IMPORT_NAME":
                    yield _users_module(step.argval or function.__globals__.get("__package__"))
        yield self._named(reached)

    def _of_object(self, value: Any) -> Iterator[object]:
        yield type(value)
        if inspect.ismethod(value):
            yield value.__func__, value.__self__
        elif isinstance(value, property | staticmethod | classmethod | functools.cached_property):
            yield [getattr(value, name, None) for name in ("fget", "__func__", "func")]
        elif isinstance(value, Mapping):
            yield [*value.items()], self._named(getattr(value, "__dict__", {}))
        elif callable(value) and hasattr(value, "__wrapped__"):
            yield value.__wrapped__, self._named(getattr(value, "__dict__", {}))
        elif _is_users_class(type(value)) or _is_data(value):
            yield from self._as_pickled(value)
        else:  # Such as a server's client, whose settings count, but not its connections.
            settings = self._named(getattr(value, "__dict__", {})).items()
            yield [own for own in settings if isinstance(own[1], (*PLAIN, FunctionType))]

    def _as_pickled(self, value: Any) -> Iterator[object]:
        reduce: Any = copyreg.dispatch_table.get(type(value), lambda own: own.__reduce_ex__(5))
        reduced: Any
        try:
            reduced = reduce(value)
        except Exception:
            reduced = None, None, getattr(value, "__dict__", None)
        if isinstance(reduced, str):
            yield reduced
            return
        yield reduced[:2]
        for state in reduced[2:3]:
            for own in state if type(state) is tuple else [state]:
                yield self._named(own) or None if type(own) is dict else own
        yield [list(items) for items in reduced[3:5] if items is not None]

    def _members(self, members: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: own
            for name, own in self._named(members).items()
            if inspect.isfunction(own) or not name.startswith(("__", "_abc_"))
        }

    def _named(self, named: Mapping[Any, Any]) -> dict[Any, Any]:
        return {name: own for name, own in named.items() if name not in self._left_out}


def _users_module(name: str | None) -> ModuleType | None:
    """One that a function imports as it runs."""
    try:
        spec = importlib.util.find_spec((name or "").partition(".")[0])
        return importlib.import_module(name) if name and spec and _is_users(spec.origin) else None
    except (ImportError, ValueError):
        return None

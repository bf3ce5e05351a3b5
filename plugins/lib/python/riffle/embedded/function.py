"""A user's function behind the `python` filter: which fields it gets, and what it may return."""

import functools
import hashlib
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from riffle.embedded import awaiting, exact, user_code, values, visit
from riffle.embedded.code import InFile, InMemory
from riffle.errors import BadInput

Cells = Sequence[Any]


class Misfit(BadInput):
    """A field that the function cannot be given, however often it is tried."""


class Failure:
    """One item's error, as python.cpp reads it."""

    def __init__(self, error: BaseException) -> None:
        self.message = user_code.explain(error)[0]
        self.is_final = isinstance(error, Misfit)


@dataclass
class Argument:
    name: str
    field: int | None  # None for the whole item
    positional: bool
    convert: Callable[[Any], Any] | None = None
    takes_none: bool = False


class Function:
    def __init__(
        self,
        code: InFile | InMemory,
        columns: Sequence[str],
        features: Sequence[str],
        batched: bool,
        threaded: bool,
        timeout: float,
    ) -> None:
        self._code, self._name, self._columns = code, code.name, columns
        self._batched, self._threaded = batched, threaded
        self._timeout = timeout
        self._finished: Callable[[Any], Any] = awaiting.finished

        self.fields: list[str] = []
        self._arguments: list[Argument] = []
        self._takes_the_rest = False
        for parameter in code.parameters:
            self._bind(parameter, features)
        self._named = len(self.fields)
        if self._takes_the_rest or any(argument.field is None for argument in self._arguments):
            self.fields += columns
        if batched and not self._arguments and not self._takes_the_rest:
            raise BadInput(
                f"{self._name}() takes no field, so it cannot tell how many items a batch has; "
                'give it a parameter, or remove "batch"',
                "python",
            )

        self.files = code.files
        bound = [argument.name for argument in self._arguments]
        parts = [batched, bound, code.definition]
        self.definition = hashlib.sha256(ascii(parts).encode()).hexdigest()
        self._started = False

    def start(self) -> None:
        if self._started:
            return
        if self._threaded:
            awaiting.expect_threads()
            self._finished = functools.partial(
                awaiting.finished_within, self._timeout, awaiting.context()
            )
        self._function, names = self._code.load()
        declared = inspect.signature(self._function).parameters
        for argument in self._arguments:
            if argument.name in declared:
                self._annotate(argument, declared[argument.name].annotation, names)
        self._started = True

    def evaluate(self, cells: Cells) -> object:
        return self._call_on_item(cells, values.as_outcome)

    def compute(self, cells: Cells) -> object:
        return self._call_on_item(cells, values.as_feature)

    def evaluate_batch(self, rows: Sequence[Cells]) -> list[object]:
        return self._call_on_batch(rows, values.as_outcome)

    def compute_batch(self, rows: Sequence[Cells]) -> list[object]:
        return self._call_on_batch(rows, values.as_feature)

    def _call_on_item(self, cells: Cells, for_host: Callable[[object], object]) -> object:
        try:
            given = self._given(cells)
        except Misfit as error:
            return Failure(error)
        return for_host(None if given is None else self._call(given))

    def _call_on_batch(
        self, rows: Sequence[Cells], for_host: Callable[[object], object]
    ) -> list[object]:
        results: list[object] = [None] * len(rows)
        sent: dict[int, dict[str, object]] = {}
        for place, cells in enumerate(rows):
            try:
                if (given := self._given(cells)) is not None:
                    sent[place] = given
            except Misfit as error:
                results[place] = error
        if sent:
            names = next(iter(sent.values()))
            returned = self._call({name: [one[name] for one in sent.values()] for name in names})
            for place, result in zip(sent, values.as_batch(returned, len(sent)), strict=True):
                results[place] = result
        if for_host is values.as_outcome and set(map(type, results)) == {bool}:
            return results
        return [_or_failure(for_host, result) for result in results]

    def _given(self, cells: Cells) -> dict[str, object] | None:
        """An item's arguments by name, or None if it lacks one."""
        given: dict[str, object] = {}
        item = {}
        if len(cells) > self._named:
            own = map(values.own_type, cells[self._named :])
            item = dict(zip(self._columns, own, strict=False))
        if self._takes_the_rest:
            taken = self.fields[: self._named]
            given = {column: cell for column, cell in item.items() if column not in taken}
        for argument in self._arguments:
            value = item if argument.field is None else self._read(argument, argument.field, cells)
            if value is None and not argument.takes_none:
                return None
            given[argument.name] = value
        return given

    def _call(self, given: dict[str, object]) -> object:
        positional = [given.pop(one.name) for one in self._arguments if one.positional]
        try:
            return self._finished(self._function(*positional, **given))
        except TypeError as error:
            if "'str'" in str(error):
                error.add_note(values.BATCH_TEXT_HINT if self._batched else values.TEXT_HINT)
            raise

    def _read(self, argument: Argument, field: int, cells: Cells) -> object:
        value, name, convert = cells[field], self.fields[field], argument.convert
        if convert is None and exact.may_be_json(value) and name not in self._columns:
            raise Misfit(
                f'the stored feature "{name}" may be a collection or a text; '
                f"annotate {argument.name} as list, dict or str"
            )
        if value is None or convert is None:
            return values.own_type(value)
        try:
            return values.converted(value, convert)
        except (ValueError, TypeError, ArithmeticError):
            raise Misfit(
                f'{values.own_type(value)!r:.80} in "{name}" does not fit the annotation of '
                f"{argument.name}"
            ) from None

    def _annotate(self, argument: Argument, annotation: Any, names: dict[str, Any]) -> None:
        if not self._batched:
            argument.convert, argument.takes_none = values.reader(annotation, names)
            return
        try:
            argument.convert, argument.takes_none = values.element_reader(annotation, names)
        except TypeError:
            raise BadInput(
                f'with "batch", {self._name}() gets a list for {argument.name}, which is annotated '
                f"{inspect.formatannotation(annotation)}; write list[float], list[str] or the like",
                "python",
            ) from None

    def _bind(self, parameter: inspect.Parameter, features: Sequence[str]) -> None:
        if parameter.kind is parameter.VAR_KEYWORD:
            self._takes_the_rest = True
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            column = _column_for(parameter.name, self._columns)
            known = column is not None or parameter.name in features
            if not known and parameter.default is not parameter.empty:
                return
            positional = parameter.kind is parameter.POSITIONAL_ONLY
            if column is None and parameter.name in self._code.whole_item:
                self._arguments.append(Argument(parameter.name, None, positional))
            else:  # What is no column must be a feature, or the host refuses it.
                self._arguments.append(Argument(parameter.name, len(self.fields), positional))
                self.fields.append(column or parameter.name)


def opened(target: str, folder: str, setup: str, inputs: Sequence[str], *rest: Any) -> Function:
    """The instances for a filter's open calls share one, so a file that is edited meanwhile is not
    read."""
    visiting = visit.current.get()
    made = _opened if visiting is None else visiting.kept
    if (key := (target, folder, setup, inputs, *rest)) not in made:
        given = visiting.functions.get(target) if visiting else None
        code = InMemory(*given) if given else InFile(target, folder, setup, inputs)
        made[key] = Function(code, *rest)
    function: Function = made[key]
    return function


_opened: dict[object, Any] = {}


def _or_failure(for_host: Callable[[object], object], result: object) -> object:
    """An exception in a result's place, as asyncio.gather can leave one, is that item's error."""
    if isinstance(result, BaseException):
        return Failure(result)
    try:
        return for_host(result)
    except Exception as error:
        return Failure(error)


def _column_for(parameter: str, columns: Sequence[str]) -> str | None:
    """The column of that name, else the only one that is spelt so as an identifier."""
    if parameter in columns:
        return parameter
    alike = [column for column in columns if _identifier(column) == _identifier(parameter)]
    return alike[0] if len(alike) == 1 else None


def _identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_").casefold()

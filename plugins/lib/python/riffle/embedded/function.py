"""A user's function behind the `python` filter: which fields it gets, and what it may return."""

import ast
import difflib
import functools
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from riffle.embedded import awaiting, user_code, values
from riffle.errors import BadInput

WHOLE_ITEM = "item"

# For each feature computed here: whether its latest value was a collection, which crosses as JSON.
_is_collection: dict[str, bool] = {}


@dataclass
class Argument:
    name: str
    field: int | None  # None for the whole item
    positional: bool
    convert: Callable[[Any], Any] | None = None
    takes_none: bool = False


class Function:
    """Making one runs none of the user's code where it can be helped: a batch makes one for each
    of its runs just to check them."""

    def __init__(
        self,
        label: str,
        target: str,
        folder: str,
        setup: str,
        columns: Sequence[str],
        features: Sequence[str],
    ) -> None:
        module, _, self._name = target.rpartition(":")
        if not module or not self._name.isidentifier():
            raise BadInput(f'"{target}" is not FILE:FUNCTION, such as models:is_positive', "python")
        self._label, self._setup, self._columns = label, setup, columns
        self._file, self._folder = _locate(module, Path(folder))
        self.files = user_code.sources(self._file, self._folder)
        if setup:
            self._parameters(setup, "setup")

        self.fields: list[str] = []
        self._arguments: list[Argument] = []
        self._takes_the_rest = False
        for parameter in self._parameters(self._name, "python"):
            self._bind(parameter, features)
        self._named = len(self.fields)
        if self._takes_the_rest or any(argument.field is None for argument in self._arguments):
            self.fields += columns

    def start(self) -> None:
        module = user_code.load(self._file, self._folder)
        if self._setup:
            try:
                _call_once(getattr(module, self._setup))
            except BaseException as error:  # sys.exit too
                shown = user_code.explain(error)[0]
                raise BadInput(f"{self._setup}() failed:\n{shown}", "setup") from None
        self._function = getattr(module, self._name)
        declared = inspect.signature(self._function).parameters
        for argument in self._arguments:
            if argument.name in declared:
                annotation = declared[argument.name].annotation
                argument.convert, argument.takes_none = values.reader(annotation, vars(module))

    def evaluate(self, cells: Sequence[Any]) -> bool:
        return values.as_outcome(self._call(cells))

    def compute(self, cells: Sequence[Any]) -> tuple[object, bytes]:
        value, _is_collection[self._label] = values.as_feature(self._call(cells))
        return value

    def _call(self, cells: Sequence[Any]) -> object:
        item = dict(zip(self._columns, map(values.own_type, cells[self._named :]), strict=False))
        positional, named = [], {}
        if self._takes_the_rest:
            taken = self.fields[: self._named]
            named = {column: cell for column, cell in item.items() if column not in taken}
        for argument in self._arguments:
            value = item if argument.field is None else self._read(argument, argument.field, cells)
            if value is None and not argument.takes_none:
                return None
            if argument.positional:
                positional.append(value)
            else:
                named[argument.name] = value
        try:
            return awaiting.finished(self._function(*positional, **named))
        except TypeError as error:
            if "'str'" in str(error):
                error.add_note(values.TEXT_HINT)
            raise

    def _read(self, argument: Argument, field: int, cells: Sequence[Any]) -> object:
        value, name, convert = cells[field], self.fields[field], argument.convert
        if convert is None and name not in self._columns:
            if _is_collection.get(name):
                convert = values.from_json
            elif name not in _is_collection and isinstance(value, str) and value[:1] in ("[", "{"):
                raise BadInput(
                    f'the stored feature "{name}" may be a collection or a text; '
                    f"annotate {argument.name} as list, dict or str"
                )
        if value is None or convert is None:
            return values.own_type(value)
        try:
            return values.converted(value, convert)
        except (ValueError, TypeError, ArithmeticError):
            raise BadInput(
                f'{values.own_type(value)!r:.80} in "{name}" does not fit the annotation of '
                f"{argument.name}"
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
            if column is None and parameter.name == WHOLE_ITEM:
                self._arguments.append(Argument(parameter.name, None, positional))
            else:  # What is no column must be a feature, or the host refuses it.
                self._arguments.append(Argument(parameter.name, len(self.fields), positional))
                self.fields.append(column or parameter.name)

    def _parameters(self, name: str, given_as: str) -> list[inspect.Parameter]:
        """From the source if it has a `def` of that name; otherwise the file has to be run."""
        body = user_code.parse(self._file).body
        definition = (ast.FunctionDef, ast.AsyncFunctionDef)
        written = {node.name: node.args for node in body if isinstance(node, definition)}
        if name in written:
            return _written_parameters(written[name])
        function = getattr(user_code.load(self._file, self._folder), name, None)
        if not callable(function):
            close = difflib.get_close_matches(name, written, 1)
            remedy = f'did you mean "{close[0]}"?' if close else "define it there"
            raise BadInput(f'{self._file} has no function "{name}"; {remedy}', given_as)
        return list(inspect.signature(function).parameters.values())


def _written_parameters(written: ast.arguments) -> list[inspect.Parameter]:
    """The names and kinds, and which have a default, without evaluating any of it."""
    bare = ast.parse("lambda: 0", mode="eval")
    assert isinstance(bare.body, ast.Lambda)
    bare.body.args = written
    written.defaults = [ast.Constant(None) for _ in written.defaults]
    written.kw_defaults = [default and ast.Constant(None) for default in written.kw_defaults]
    stand_in = eval(compile(ast.fix_missing_locations(bare), "<signature>", "eval"))
    return list(inspect.signature(stand_in).parameters.values())


def _locate(module: str, folder: Path) -> tuple[Path, Path]:
    """The file that `models`, `package.models` or `some/models.py` means, and its import root."""
    if module.endswith(".py") or "/" in module:
        file = (folder / f"{module.removesuffix('.py')}.py").resolve()
        folder = file.parent
    else:
        file = folder / f"{module.replace('.', '/').strip('/')}.py"
    if not file.is_file():
        raise BadInput(
            f'there is no file {file}; put it beside the experiment, or set "folder"', "python"
        )
    return file, folder


def _column_for(parameter: str, columns: Sequence[str]) -> str | None:
    """The column of that name, else the only one that is spelt so as an identifier."""
    if parameter in columns:
        return parameter
    alike = [column for column in columns if _identifier(column) == _identifier(parameter)]
    return alike[0] if len(alike) == 1 else None


def _identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_").casefold()


@functools.cache
def _call_once(setup: Callable[[], object]) -> None:
    awaiting.finished(setup())

"""Where a user's function comes from: a file, or the memory of riffle.answer's caller."""

import ast
import difflib
import functools
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from riffle.embedded import awaiting, definition, user_code
from riffle.errors import BadInput

Loaded = tuple[Callable[..., Any], dict[str, Any]]  # with the names that its annotations may use


class InFile:
    """Making one runs none of the user's code where it can be helped: a batch makes one for each
    of its runs just to check them."""

    whole_item: tuple[str, ...] = ("item",)

    def __init__(self, target: str, folder: str, setup: str, inputs: Sequence[str]) -> None:
        module, _, self.name = target.rpartition(":")
        if not module or not self.name.isidentifier():
            raise BadInput(f'"{target}" is not FILE:FUNCTION, such as models:is_positive', "python")
        self._setup = setup
        self._file, self._folder = _locate(module, Path(folder))
        sources = user_code.sources(self._file, self._folder)
        code = definition.of_code(list(map(Path, sources)), self._folder, {self.name, setup})
        if setup:
            self._parameters(setup, "setup")
        self.parameters = self._parameters(self.name, "python")
        files = [file for path in map(Path, inputs) for file in _files_at(path)]
        self.files = sources + list(map(str, files))
        self.definition = [self.name, setup, code, definition.of_files(self._folder, files)]

    def load(self) -> Loaded:
        module = user_code.load(self._file, self._folder)
        if self._setup:
            try:
                _call_once(getattr(module, self._setup))
            except BaseException as error:  # sys.exit too
                shown = user_code.explain(error)[0]
                raise BadInput(f"{self._setup}() failed:\n{shown}", "setup") from None
        return getattr(module, self.name), vars(module)

    def _parameters(self, name: str, given_as: str) -> list[inspect.Parameter]:
        """From the source if it has a `def` of that name; otherwise the file has to be run."""
        body = user_code.parse(self._file).body
        written = {node.name: node.args for node in body if isinstance(node, definition.Def)}
        if name in written:
            return _written_parameters(written[name])
        function = getattr(user_code.load(self._file, self._folder), name, None)
        if not callable(function):
            close = difflib.get_close_matches(name, written, 1)
            remedy = f'did you mean "{close[0]}"?' if close else "define it there"
            raise BadInput(f'{self._file} has no function "{name}"; {remedy}', given_as)
        return list(inspect.signature(function).parameters.values())


class InMemory:
    whole_item = ("item", "row")

    def __init__(self, function: Callable[..., Any], fingerprint: str) -> None:
        self._function = function
        self.name = getattr(function, "__name__", type(function).__name__)
        try:
            self.parameters = list(inspect.signature(function).parameters.values())
        except ValueError:
            remedy = "wrap it in a lambda whose parameters name the columns"
            raise BadInput(f"{self.name}() has no signature; {remedy}", "python") from None
        self.files: list[str] = []
        self.definition = [fingerprint]

    def load(self) -> Loaded:
        inner = inspect.unwrap(getattr(self._function, "func", self._function))
        inner = inner if inspect.isroutine(inner) else type(inner).__call__
        return self._function, getattr(inner, "__globals__", {})


def _files_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise BadInput(f"{path} cannot be hashed; name a file or a folder", "inputs")
    found = (file for file in path.rglob("*") if "__pycache__" not in file.parts)
    return sorted(filter(Path.is_file, found))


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


@functools.cache
def _call_once(setup: Callable[[], object]) -> None:
    awaiting.finished(setup())

"""What decides a function's results, for `remember`: its file without the layout, the comments and
the functions that it cannot reach, and the modules that it imports. What is in doubt stays."""

import ast
import functools
import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from riffle.embedded import user_code

Def = ast.FunctionDef | ast.AsyncFunctionDef
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)

# Code that uses one of these can reach a function, a docstring or a file without naming it.
BUILTINS_THAT_REACH = {"globals", "locals", "vars", "eval", "exec"}
REACHES_FUNCTIONS = {"modules", "__globals__", "f_globals", "getmodule", "builtins", "__builtins__"}
REACHES_DOCSTRINGS = {"__doc__", "getdoc", "getsource"}
REACHES_FILES = {"__import__", "import_module", "spec_from_file_location", "runpy"}
# These neither register what they decorate nor act on its docstring.
PLAIN_DECORATORS = {
    *("cache", "lru_cache", "cached_property", "wraps", "contextmanager", "asynccontextmanager"),
    *("staticmethod", "classmethod", "property", "dataclass", "no_grad", "inference_mode"),
}


def of_code(sources: Sequence[Path], folder: Path, entries: set[str]) -> list[str]:
    """Texts that differ if the functions `entries` of the first source may give other results."""
    file, *others = sources
    main, *imported = trees = [user_code.parse(source) for source in sources]
    in_others = {word for tree in imported for word in _words(tree)}
    whole = main.body
    if not any(file.stem in _imported_words(tree) for tree in trees):
        main.body = _reached([node for node in whole if not _is_for_scripts(node)], entries)

    words = in_others | _words(main)
    names = {node.id for node in _nodes(trees) if isinstance(node, ast.Name)}
    if names & BUILTINS_THAT_REACH or words & (REACHES_FUNCTIONS | REACHES_FILES):
        main.body = whole
        words |= _words(main)
    if not words & REACHES_DOCSTRINGS:
        _drop_docstrings(trees)

    texts = [_normal(main, file)]
    for source, tree in sorted(zip(others, imported, strict=True), key=lambda pair: pair[0]):
        texts += [os.path.relpath(source, folder), _normal(tree, source)]
    if words & REACHES_FILES:
        texts += of_files(folder, [path for path in _modules_in(folder) if path not in sources])
    return texts


def of_files(folder: Path, files: Iterable[Path]) -> list[str]:
    """By name too, but so that the folder may move, with the files or without them."""
    return [
        f"{file.relative_to(folder) if file.is_relative_to(folder) else file.name} {_digest(file)}"
        for file in files
    ]


@functools.cache
def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _modules_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, [*folder.glob("*.py"), *folder.glob("*/*.py")]))


def _normal(tree: ast.Module, source: Path) -> str:
    try:
        return ast.unparse(tree)
    except (RecursionError, ValueError):
        return _digest(source)


# ---- Which statements count


def _reached(body: list[ast.stmt], entries: set[str]) -> list[ast.stmt]:
    """All but the functions that nothing else here names, and that change nothing that it names."""
    spare = [node for node in body if isinstance(node, Def) and _only_defines(node)]
    variables = _variables(body)
    shared = variables | {word for node in body for word in _imported_words(node)}
    changes = {node: _changed_by(node, spare, variables) & shared for node in spare}
    reads = {node: _globals_read(node) for node in body}
    named = entries.union(*(reads[node] for node in body if node not in changes))
    while found := [node for node in changes if node.name in named or changes[node] & named]:
        for node in found:
            named |= reads[node]
            del changes[node]
    return [node for node in body if node not in changes]


def _is_for_scripts(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return not node.orelse
    return False


def _only_defines(function: Def) -> bool:
    """Whether its `def` does no more than bind a name, which Python itself does not look for."""
    header = _nodes([function.args, *filter(None, [function.returns])])
    acts = any(isinstance(node, ast.Call | ast.NamedExpr) for node in header)
    return not acts and _is_plainly_decorated(function) and not function.name.startswith("__")


def _is_plainly_decorated(node: Def | ast.ClassDef) -> bool:
    decorators = (one.func if isinstance(one, ast.Call) else one for one in node.decorator_list)
    return all(_word(decorator) in PLAIN_DECORATORS for decorator in decorators)


def _changed_by(function: Def, functions: list[Def], variables: set[str]) -> set[str]:
    """What it assigns to. One that needs no argument may be another entry's `setup`, and counts as
    changing every variable that it, or a function that it names, hands to a call."""
    arguments = function.args
    may_set_up = len(arguments.defaults) == len(arguments.posonlyargs + arguments.args)
    family = [function]
    changed: set[str] = set()
    for member in family:
        outside = _globals_read(member)
        if may_set_up:
            family += [one for one in functions if one.name in outside and one not in family]
        for node in ast.walk(member):
            if isinstance(node, ast.Global):
                changed.update(node.names)
            elif isinstance(node, ast.Attribute | ast.Subscript) and _is_assigned(node):
                changed |= _names([node.value]) & outside
            elif may_set_up and isinstance(node, ast.Call):
                changed |= _names([node]) & outside & variables
    return changed


def _variables(body: list[ast.stmt]) -> set[str]:
    """The names whose values a call might alter."""
    declared = (node.names for node in _nodes(body) if isinstance(node, ast.Global))
    classes = {node.name for node in body if isinstance(node, ast.ClassDef)}
    borrowed = (_imported_words(node) for node in body if isinstance(node, ast.ImportFrom))
    rest = [node for node in body if not _sets_a_constant(node)]
    return _assigned_in(rest).union(classes, *declared, *borrowed)


def _sets_a_constant(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant)


def _globals_read(statement: ast.stmt) -> set[str]:
    return {node.id for node in _global_names(statement)}


def _global_names(statement: ast.stmt) -> set[ast.Name]:
    """Or more. A parameter often has the name of a feature's function, without being it."""
    nodes = list(ast.walk(statement))
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    names = {node for node in nodes if isinstance(node, ast.Name)}
    for function in (node for node in nodes if isinstance(node, Def)):
        given = function.args
        local = {one.arg for one in given.posonlyargs + given.args + given.kwonlyargs}
        local = (local | _assigned_in(function.body)) - declared
        names -= {node for node in _nodes(function.body) if _word(node) in local}
    return names


def _assigned_in(body: list[ast.stmt]) -> set[str]:
    """In that scope itself."""
    nodes: list[ast.AST] = list(body)
    for node in nodes:
        if not isinstance(node, SCOPES):
            nodes += ast.iter_child_nodes(node)
    return {node.id for node in nodes if isinstance(node, ast.Name) and _is_assigned(node)}


def _is_assigned(node: ast.Name | ast.Attribute | ast.Subscript) -> bool:
    return not isinstance(node.ctx, ast.Load)


# ---- Which docstrings count


def _drop_docstrings(trees: list[ast.Module]) -> None:
    """Libraries make prompts of those of tools and schemas. So one stays if its owner is handed on
    as a value, or has a decorator or a base class that could read it."""
    nodes = list(_nodes(trees))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    uses: list[ast.AST] = [node for node in nodes if isinstance(node, ast.Attribute)]
    uses += [name for tree in trees for node in tree.body for name in _global_names(node)]
    handed_on = {_word(node) for node in uses if node not in called}
    handed_on |= {node.name for node in nodes if isinstance(node, ast.alias) and node.asname}
    for node in nodes:
        if isinstance(node, Def | ast.ClassDef):
            inherits = isinstance(node, ast.ClassDef) and bool(node.bases or node.keywords)
            if inherits or node.name in handed_on or not _is_plainly_decorated(node):
                continue
        elif not isinstance(node, ast.Module):
            continue
        if ast.get_docstring(node, clean=False) is not None:
            del node.body[0]


# ---- Walks


def _nodes(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (node for root in roots for node in ast.walk(root))


def _names(roots: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in _nodes(roots) if isinstance(node, ast.Name)}


def _word(node: ast.AST) -> str:
    match node:
        case ast.Name(word) | ast.Attribute(_, word):
            return word
    return ""


def _words(root: ast.AST) -> set[str]:
    return {_word(node) for node in ast.walk(root)} | _imported_words(root)


def _imported_words(root: ast.AST) -> set[str]:
    dotted = []
    for node in ast.walk(root):
        if isinstance(node, ast.alias):
            dotted += [node.name, node.asname]
        elif isinstance(node, ast.ImportFrom):
            dotted.append(node.module)
    return {word for name in dotted if name for word in name.split(".")}

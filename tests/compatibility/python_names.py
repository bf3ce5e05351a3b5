"""Prints the public names and arguments of the package `riffle`, as JSON.

With --homes, a name is listed only where it is defined or exported. Without, also wherever it is
imported, so that a definition may move if its old module still has the name.
"""

import ast
import enum
import importlib
import inspect
import json
import pkgutil
import sys
from functools import cache
from typing import TypeVar

import riffle

# Plugins are handed these, and never make one.
MADE_BY_THE_HOST = {"Run", "Window", "Field", "Table"}
PROTOCOLS = {"__call__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__"}


def is_ours(thing):
    return getattr(thing, "__module__", "").partition(".")[0] == "riffle"


def public_modules():
    yield riffle
    for found in pkgutil.walk_packages(riffle.__path__, "riffle."):
        if "._" not in found.name and not found.name.startswith("riffle.embedded"):
            yield importlib.import_module(found.name)


@cache
def tree_of(module):
    return ast.parse(inspect.getsource(module))


def own_names(module):
    if hasattr(module, "__all__"):
        return module.__all__
    names = []
    for node in tree_of(module).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names += [name.id for name in stored(node, ast.Name)]
    known = vars(module)
    return [name for name in names if name in known and not isinstance(known[name], TypeVar)]


def stored(tree, kind):
    return [n for n in ast.walk(tree) if isinstance(n, kind) and isinstance(n.ctx, ast.Store)]


def instance_attributes(cls):
    """Those that its methods assign to `self`."""
    return [
        target.attr
        for node in tree_of(sys.modules[cls.__module__]).body
        if isinstance(node, ast.ClassDef) and node.name == cls.__name__
        for target in stored(node, ast.Attribute)
        if ast.unparse(target.value) == "self"
    ]


def describe_call(function, skip=0):
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return {
        "positions": [p.name for p in named if p.kind != p.KEYWORD_ONLY],
        "includes": [stars.get(p.kind, p.name) for p in parameters if p.kind != p.POSITIONAL_ONLY],
        "requires": [p.name for p in named if p.default is p.empty],
        "defaults": {
            p.name: getattr(p.default, "__name__", None) or repr(p.default)
            for p in named
            if p.default is not p.empty
        },
    }


def describe_class(cls):
    if issubclass(cls, enum.Enum):
        return {"values": {member.name: member.value for member in cls}}
    members = {}
    for owner in filter(is_ours, reversed(cls.__mro__)):
        members |= dict.fromkeys([*instance_attributes(owner), *inspect.get_annotations(owner)])
        members |= vars(owner)
    members = {k: v for k, v in members.items() if not k.startswith("_") or k in PROTOCOLS}
    methods = {
        name: describe_call(getattr(cls, name), skip=inspect.isfunction(member))
        for name, member in members.items()
        if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod)
    }
    bases = [base.__name__ for base in cls.__mro__[1:] if is_public_base(base)]
    described = {
        "bases": {"includes": bases},
        "attributes": {"includes": sorted(members.keys() - methods.keys())},
        "overrides": {"requires": sorted(getattr(cls, "__abstractmethods__", []))},
        "methods": methods,
    }
    handed_out = cls.__module__.startswith("riffle.plugin") and cls.__name__ in MADE_BY_THE_HOST
    if not handed_out and any(map(inspect.isfunction, (cls.__init__, cls.__new__))):
        described["call"] = describe_call(cls)
    return described


def is_public_base(base):
    if is_ours(base):
        return base.__name__ in importlib.import_module("riffle.plugin").__all__ or (
            "._" not in base.__module__ and not base.__name__.startswith("_")
        )
    return base.__module__ == "builtins" and base is not object


def describe(thing):
    if inspect.ismodule(thing):
        return "module"
    if inspect.isclass(thing) and is_ours(thing):
        return describe_class(thing)
    if callable(thing) and inspect.isfunction(inspect.unwrap(thing)) and is_ours(thing):
        return {"call": describe_call(thing)}
    return "value"


def describe_module(module, homes):
    names = own_names(module) if homes else dir(module)
    return {name: describe(getattr(module, name)) for name in names if not name.startswith("_")}


if __name__ == "__main__":
    homes = "--homes" in sys.argv
    json.dump({m.__name__: describe_module(m, homes) for m in public_modules()}, sys.stdout)

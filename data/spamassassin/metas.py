"""Turns meta rules into trees of and, or, not and at-least."""

import ast
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from .predicates import Predicate, Unsupported, build_predicate
from .rule_files import Config

Tree = str | list[Any]


@dataclass
class Converter:
    """Turns meta rules into trees, inlining the metas that they name."""

    config: Config
    predicates: dict[str, Predicate] = field(default_factory=dict)

    def resolve(self, node: ast.expr) -> ast.expr:
        while isinstance(node, ast.Name):
            if node.id not in self.config.rules:
                raise Unsupported("undefined rule")
            kind, text = self.config.rules[node.id]
            if kind != "meta":
                break
            # Python's ~ binds as tightly as Perl's ! does.
            text = text.replace("&&", " and ").replace("||", " or ")
            try:
                node = ast.parse(re.sub("!(?!=)", "~", text), mode="eval").body
            except SyntaxError as error:
                raise Unsupported("meta not parsed") from error
        return node

    def addends(self, node: ast.expr) -> list[ast.expr]:
        node = self.resolve(node)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return self.addends(node.left) + self.addends(node.right)
        return [node]

    def may_exceed_one(self, node: ast.expr) -> bool:
        node = self.resolve(node)
        if isinstance(node, ast.Name):
            return "multiple" in self.config.flags.get(node.id, [])
        if isinstance(node, ast.BoolOp):  # Perl returns an operand's value
            returned = node.values if isinstance(node.op, ast.Or) else node.values[-1:]
            return any(map(self.may_exceed_one, returned))
        return isinstance(node, ast.BinOp)

    def at_least(self, count: int, node: ast.expr) -> Tree:
        terms = self.addends(node)
        trees = [self.tree(term) for term in terms]
        if not 1 <= count <= len(terms) or (count > 1 and any(map(self.may_exceed_one, terms))):
            raise Unsupported("other arithmetic")
        return trees[0] if len(trees) == 1 else ["atleast", count, *trees]

    def tree(self, node: ast.expr) -> Tree:
        match node := self.resolve(node):
            case ast.Name(name):
                if name not in self.predicates:
                    self.predicates[name] = build_predicate(name, self.config)
                return name
            case ast.UnaryOp(ast.Invert(), operand):
                return ["not", self.tree(operand)]
            case ast.BoolOp(op, values):
                flat: list[Tree] = ["and" if isinstance(op, ast.And) else "or"]
                for child in map(self.tree, values):
                    same = isinstance(child, list) and child[0] == flat[0]
                    flat.extend(child[1:] if same else [child])
                return flat
            case ast.BinOp(op=ast.Add()):
                return self.at_least(1, node)
            case ast.Compare(left, [ast.Gt() | ast.GtE() as op], [ast.Constant(int(bound))]):
                return self.at_least(bound + isinstance(op, ast.Gt), left)
            case ast.Compare(left, [ast.Lt() | ast.LtE() as op], [ast.Constant(int(bound))]):
                return ["not", self.at_least(bound + isinstance(op, ast.LtE), left)]
            case ast.Constant():
                raise Unsupported("constant")
        raise Unsupported("other arithmetic")


def convert(config: Config) -> tuple[dict[str, Tree], dict[str, Predicate]]:
    """Return every convertible top-level meta, and the predicates that they use."""
    converter = Converter(config)
    formulas: dict[str, Tree] = {}
    dropped: Counter[str] = Counter()
    for name, (kind, _) in config.rules.items():
        if kind == "meta" and not name.startswith("__"):
            try:
                formulas[name] = converter.tree(ast.Name(name))
            except Unsupported as reason:
                dropped[str(reason)] += 1
    print(f"{len(formulas)} metas kept; dropped: {dict(dropped)}", flush=True)
    used = [name for tree in formulas.values() for name in leaves(tree)]
    return formulas, {name: converter.predicates[name] for name in used}


def operands(tree: list[Any]) -> list[Tree]:
    return tree[2:] if tree[0] == "atleast" else tree[1:]


def leaves(tree: Tree) -> list[str]:
    if isinstance(tree, str):
        return [tree]
    return [name for child in operands(tree) for name in leaves(child)]


def holds(tree: Tree, row: dict[str, bool]) -> bool:
    if isinstance(tree, str):
        return row[tree]
    values = [holds(child, row) for child in operands(tree)]
    if tree[0] == "atleast":
        return bool(sum(values) >= tree[1])
    return {"and": all(values), "or": any(values), "not": not values[0]}[tree[0]]

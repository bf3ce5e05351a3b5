"""The contents of the two files of rules/."""

import json
from collections import Counter
from collections.abc import Iterable

from .mail import Mail
from .metas import Tree, convert, holds, operands
from .rule_files import read_config


def unique_names(names: list[str]) -> dict[str, str]:
    """Add underscores to a name that differs from an earlier one only by case."""
    taken: set[str] = set()
    result = {}
    for name in names:
        result[name] = name
        while result[name].lower() in taken:
            result[name] += "_"
        taken.add(result[name].lower())
    return result


def renamed(tree: Tree, names: dict[str, str]) -> Tree:
    if isinstance(tree, str):
        return names[tree]
    children = [renamed(child, names) for child in operands(tree)]
    return tree[: -len(children)] + children


def build(rule_files: Iterable[bytes], messages: Iterable[bytes]) -> tuple[bytes, bytes]:
    """The rules as JSON, and the outcomes as CSV."""
    formulas, predicates = convert(read_config(rule_files))
    if not formulas:
        raise ValueError("no meta rule could be converted")
    rows = []
    timeouts: Counter[str] = Counter()
    for mail in map(Mail, messages):
        row = dict.fromkeys(predicates, False)
        for name, predicate in predicates.items():
            try:
                row[name] = mail.test(predicate)
            except TimeoutError:
                timeouts[name] += 1
        rows.append(row)
    print(f"{len(predicates)} predicates; timeouts, recorded as 0: {dict(timeouts)}")

    names = unique_names([*predicates, *formulas])
    columns = [names[name] for name in predicates]
    queries = [
        {
            "name": names[name],
            "formula": renamed(tree, names),
            "matches": sum(holds(tree, row) for row in rows),
        }
        for name, tree in formulas.items()
    ]
    lines = [
        ",".join(columns),
        *(",".join(str(int(value)) for value in row.values()) for row in rows),
    ]
    rules = json.dumps({"predicates": columns, "queries": queries})
    return f"{rules}\n".encode(), "".join(f"{line}\n" for line in lines).encode()

"""Writes SpamAssassin's rules, from RIFFLE_DATA, as an experiment. Every filter costs 1."""

import argparse
import csv
import gzip
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A predicate's name, ["and", ...], ["or", ...], ["not", x] or ["atleast", k, ...].
Tree = str | list[Any]


@dataclass(frozen=True)
class Rules:
    predicates: list[str]
    formulas: dict[str, Tree]
    matches: dict[str, int]
    table: Path

    def outcomes(self) -> list[dict[str, bool]]:
        with gzip.open(self.table, "rt", newline="") as file:
            rows = csv.DictReader(file)
            return [{name: cell == "1" for name, cell in row.items()} for row in rows]

    def experiment(self) -> dict[str, dict[str, Any]]:
        return {
            "workload": {"plugin": "table", "path": str(self.table)},
            "filters": {name: {"test": f"{name} == 1", "cost": 1} for name in self.predicates},
            "queries": {name: as_text(tree) for name, tree in self.formulas.items()},
        }


def load() -> Rules:
    folder = Path(os.environ.get("RIFFLE_DATA", ""), "rules").absolute()
    listing, table = folder / "spamassassin-rules.json", folder / "spamassassin-outcomes.csv.gz"
    for path in (listing, table):
        if not path.exists():
            sys.exit(f"there is no {path}; set RIFFLE_DATA, and run `make data SETS=rules`")
    found = json.loads(listing.read_text())
    formulas = {query["name"]: query["formula"] for query in found["queries"]}
    matches = {query["name"]: query["matches"] for query in found["queries"]}
    return Rules(found["predicates"], formulas, matches, table)


def as_text(tree: Tree, prefix: str = "") -> str:
    """In Riffle's language, with `prefix` before each name."""
    if isinstance(tree, str):
        return prefix + tree
    if tree[0] == "atleast":
        return f"atleast({tree[1]}, {', '.join(as_text(part, prefix) for part in tree[2:])})"
    parts = [as_text(part, prefix) for part in tree[1:]]
    return f"not {parts[0]}" if tree[0] == "not" else f"({f' {tree[0]} '.join(parts)})"


@dataclass(frozen=True)
class Leaf:
    predicate: str
    wanted: bool


@dataclass(frozen=True)
class Group:
    needed: int
    parts: list["Leaf | Group"]


def demand(tree: Tree, answer: bool = True) -> Leaf | Group:
    """What it takes for the tree to have this answer, with the negations moved to the leaves."""
    if isinstance(tree, str):
        return Leaf(tree, answer)
    if tree[0] == "not":
        return demand(tree[1], not answer)
    parts = tree[2:] if tree[0] == "atleast" else tree[1:]
    needed = {"and": len(parts), "or": 1, "atleast": tree[1]}[tree[0]]
    needed = needed if answer else len(parts) - needed + 1
    return Group(needed, [demand(part, answer) for part in parts])


def is_met(node: Leaf | Group, outcomes: dict[str, bool]) -> bool:
    if isinstance(node, Leaf):
        return outcomes[node.predicate] == node.wanted
    return sum(is_met(part, outcomes) for part in node.parts) >= node.needed


def as_toml(experiment: dict[str, dict[str, Any]]) -> str:
    def value(entry: Any) -> str:
        if isinstance(entry, dict):
            return "{ " + ", ".join(f"{key} = {value(each)}" for key, each in entry.items()) + " }"
        return json.dumps(entry, ensure_ascii=False)

    return "\n".join(
        f"[{section}]\n" + "".join(f"{key} = {value(entry)}\n" for key, entry in entries.items())
        for section, entries in experiment.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the experiment's file")
    output = parser.parse_args().output
    text = as_toml(load().experiment())
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, "utf-8")
    print(output)


if __name__ == "__main__":
    main()

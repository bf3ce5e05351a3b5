"""Random formulas over filters with guards, features and errors, and their answers by definition.

A tree is a name, ("not", tree) or (k, tree, ...). A value is True, False or None for an error.
"""

import itertools
import json
import random
from pathlib import Path

from support.logs import table

PENDING = "pending"


class RandomFormulas:
    def __init__(self, seed, items=60, filters=7):
        self.random = chance = random.Random(seed)
        self.filters = [f"f{n}" for n in range(filters)]
        self.guards = {
            name: [guard for guard in self.filters[:n] if chance.random() < 0.12]
            for n, name in enumerate(self.filters)
        }
        self.featured = chance.sample(self.filters, 2)
        self.costs = {name: chance.choice([0, 1, 1, 2.5, 7]) for name in self.filters}
        self.queries = {}
        for n in range(chance.randint(1, 5)):
            self.queries[f"q{n}"] = self._tree(3)
        self.queries["last"] = ("not", self._tree(2))
        rates = {name: chance.uniform(0.1, 0.9) for name in self.filters}
        errors = chance.choice([0, 0.15])
        self.rows = [
            {
                name: None if chance.random() < errors else chance.random() < rate
                for name, rate in rates.items()
            }
            for _ in range(items)
        ]
        for row in self.rows:  # The feature fails for both of its filters.
            if any(row[name] is None for name in self.featured):
                row.update(dict.fromkeys(self.featured))

    def _tree(self, depth):
        chance = self.random
        if depth == 0 or chance.random() < 0.25:
            return chance.choice(self.filters * 3 + list(self.queries))
        if chance.random() < 0.25:
            return ("not", self._tree(depth - 1))
        parts = [self._tree(depth - 1) for _ in range(chance.randint(2, 4))]
        return (chance.choice([1, len(parts), chance.randint(1, len(parts))]), *parts)

    def text(self, tree):
        if isinstance(tree, str):
            return tree
        need, *parts = tree
        texts = [self.text(part) for part in parts]
        if need == "not":
            return f"NOT {texts[0]}"
        if need in (1, len(parts)):
            return "(" + (" or " if need == 1 else " And ").join(texts) + ")"
        return f"atleast({need}, {', '.join(texts)})"

    def write(self):
        cells = {True: "1", False: "0", None: "broken"}
        lines = [",".join(f"c{name}" for name in self.filters)]
        lines += [",".join(cells[row[name]] for name in self.filters) for row in self.rows]
        Path("rows.csv").write_text("\n".join(lines))
        first, second = self.featured
        Path("both.py").write_text(
            f"def both(c{first}, c{second}): return '.' + 'a'*int(c{first}) + 'b'*int(c{second})"
        )
        tests = {name: f"c{name} > 0.5" for name in self.filters}
        tests |= {first: "both contains 'a'", second: "both contains 'b'"}
        text = "workload = { plugin = 'table', path = 'rows.csv' }\n"
        text += "features.both = { python = 'both:both', cost = 3 }\n"
        for name, test in tests.items():
            entry = f'test = "{test}", cost = {self.costs[name]}'
            text += f"filters.{name} = {{ {entry}, after = {json.dumps(self.guards[name])} }}\n"
        for name, tree in self.queries.items():
            text += f"queries.{name} = '{self.text(tree)}'\n"
        Path("case.toml").write_text(text)

    def seen(self, row, evaluated):
        """Each filter's value once those were evaluated. One that cannot run is never known."""
        known = {}
        for name in self.filters:
            blocked = any(known[guard] in (False, None) for guard in self.guards[name])
            known[name] = None if blocked else row[name] if name in evaluated else PENDING
        return known

    def value(self, tree, known):
        """With every pending filter's places taken as the value that `known[PENDING]` favours."""
        if tree in self.filters:
            own = known[PENDING] if known[tree] is PENDING else known[tree]
            parts = [own, *(self.value(guard, known) for guard in self.guards[tree])]
            need = len(parts)
        elif isinstance(tree, str):
            return self.value(self.queries[tree], known)
        elif tree[0] == "not":
            favoured = known[PENDING]
            inner = self.value(
                tree[1], {**known, PENDING: favoured if favoured is None else not favoured}
            )
            return None if inner is None else not inner
        else:
            need, parts = tree[0], [self.value(part, known) for part in tree[1:]]
        if parts.count(True) >= need:
            return True
        return False if parts.count(False) > len(parts) - need else None

    def is_open(self, query, known):
        return self.value(query, {**known, PENDING: True}) != self.value(
            query, {**known, PENDING: False}
        )

    def answers(self, wanted):
        return [
            (item, index)
            for item, row in enumerate(self.rows)
            for index, query in enumerate(self.queries)
            if self.value(query, {**self.seen(row, self.filters), PENDING: None}) is wanted
        ]

    def cheapest_proof(self, row):
        runnable = [
            name
            for name in self.filters
            if all(self.seen(row, self.filters)[guard] for guard in self.guards[name])
        ]
        costs = []
        for size in range(len(runnable) + 1):
            for chosen in itertools.combinations(runnable, size):
                if any(guard not in chosen for name in chosen for guard in self.guards[name]):
                    continue
                known = self.seen(row, chosen)
                if any(self.is_open(query, known) for query in self.queries):
                    continue
                spared = [name for name in self.featured if row[name] is None]
                own = sum(self.costs[name] for name in chosen if name not in spared)
                costs.append(own + 3 * any(name in chosen for name in self.featured))
        return min(costs)


def pairs(log, name):
    rows = table(log, name)
    return list(zip(rows["item"].tolist(), rows["query"].tolist(), strict=True))

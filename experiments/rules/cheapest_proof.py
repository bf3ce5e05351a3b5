"""The fewest predicates that prove every rule's answer for one message, by an integer program."""

from collections.abc import Iterable
from itertools import count

import numpy as np
from scipy import optimize, sparse

from experiments.rules.spamassassin import Group, Leaf, Tree, demand, is_met


def cheapest_proof(formulas: Iterable[Tree], outcomes: dict[str, bool]) -> int:
    """A variable is 1 if its predicate is evaluated, or its group is proven by those that are."""
    column = {name: index for index, name in enumerate(outcomes)}
    fresh = count(len(column))
    sums: list[list[tuple[int, int]]] = []  # of variables with weights; none may be negative

    def variable(node: Leaf | Group) -> int:
        if isinstance(node, Leaf):
            return column[node.predicate]
        own = next(fresh)
        parts = [variable(part) for part in node.parts if is_met(part, outcomes)]
        if len(parts) == node.needed:  # tighter than one sum, and so solved sooner
            sums.extend([(part, 1), (own, -1)] for part in parts)
        else:
            sums.append([*((part, 1) for part in parts), (own, -node.needed)])
        return own

    roots = [variable(demand(tree, is_met(demand(tree), outcomes))) for tree in formulas]
    size = next(fresh)
    weights = sparse.lil_array((len(sums), size))
    for row, terms in enumerate(sums):
        for index, weight in terms:
            weights[row, index] += weight
    lowest = np.zeros(size)
    lowest[roots] = 1
    solution = optimize.milp(
        np.arange(size) < len(column),
        integrality=1,
        bounds=optimize.Bounds(lowest, 1),
        constraints=optimize.LinearConstraint(weights, lb=0),
        options={"mip_rel_gap": 0},
    )
    if not solution.success:
        raise RuntimeError(f"the integer program was not solved: {solution.message}")
    return round(float(solution.fun))

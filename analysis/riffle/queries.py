"""What the queries of a log or a trace ask, whatever they and their filters are numbered."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from riffle import hdf5
from riffle.hdf5 import Array


class Term(NamedTuple):
    """A row of /terms."""

    filter: str | None
    need: int
    parts: int


class Query(NamedTuple):
    terms: tuple[Term, ...]
    start: int = 0
    stop: int = -1  # for ever

    @property
    def filters(self) -> frozenset[str]:
        return frozenset(term.filter for term in self.terms if term.filter is not None)

    def holds(self, outcomes_of: Callable[[str], Array]) -> Array:
        """On each row, given a filter's outcomes."""
        values: list[Array] = []
        for name, need, parts in reversed(self.terms):
            if name is None:
                values[-parts:] = [np.sum(values[-parts:], axis=0) >= need]
            else:
                values.append(outcomes_of(name) == need)
        return values[0]

    def applies(self, items: Array) -> Array:
        return np.asarray((items >= self.start) & ((items < self.stop) | (self.stop < 0)))


def read_queries(file: Any, filters: list[str]) -> list[Query]:
    def rows(table: str, *columns: str) -> list[tuple[int, ...]]:
        found = hdf5.read_columns(file, table, columns, slice(None))
        return list(zip(*(found[name].tolist() for name in columns), strict=True))

    terms: defaultdict[int, list[Term]] = defaultdict(list)
    if "terms" in file:
        for query, index, need, parts in rows("terms", "query", "filter", "need", "parts"):
            terms[query].append(Term(filters[index] if index >= 0 else None, need, parts))
    else:
        for query, index in rows("edges", "query", "filter"):
            terms[query].append(Term(filters[index], 1, 0))
        for own in terms.values():
            own[:] = [Term(None, len(own), len(own)), *sorted(own)]
    spans = rows("queries", "from", "until") if "queries/from" in file else [()] * len(terms)
    if sorted(terms) != list(range(len(file["queries/name"]))):
        raise IndexError("its terms or edges are not those of its queries")
    return [Query(tuple(terms[query]), *span) for query, span in enumerate(spans)]

"""Queries over the labels of Reuters' stories."""

import random

QUERIES = 40


def conjunctions(stories: list[set[str]], seed: int) -> list[list[str]]:
    """Each is two or three of the labels of some story, so none is without a match."""
    draw = random.Random(seed)
    drawn: set[tuple[str, ...]] = set()
    while len(drawn) < QUERIES:
        labels, size = sorted(draw.choice(stories)), draw.choice([2, 3])
        if len(labels) >= size:
            drawn.add(tuple(sorted(draw.sample(labels, size))))
    return [list(labels) for labels in sorted(drawn)]

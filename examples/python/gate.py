from zlib import crc32

import numpy as np
from riffle.plugin import Gate, Outcome, Run, param

ROWS = 1 << 12  # words are hashed, so memory stays flat


class KnownWord(Gate):
    """Answers a query if one of the item's words has often matched it."""

    enough: float = param(0.4, "The rate of matches that makes a word tell", at_least=0, at_most=1)

    def check(self, run: Run) -> None:
        self.text = run.field("text")
        self.items = np.zeros((ROWS, run.query_count))
        self.matches = np.zeros((ROWS, run.query_count))

    def item_begins(self, run: Run) -> None:
        words = str(self.text.read() or "").split()
        self.words = [crc32(word.encode(errors="replace")) % ROWS for word in words]
        self.told = (self.matches[self.words] >= self.enough * self.items[self.words]).any(axis=0)

    def chance(self, run: Run, query: int) -> float:
        # The host raises 0 as far as the promise needs, so there is always more to learn.
        return 1.0 if self.told[query] else 0.0

    def item_ends(self, run: Run) -> None:
        self.items[self.words] += run.answer != Outcome.BLOCKED  # a skipped query is blocked
        self.matches[self.words] += run.answer == Outcome.TRUE

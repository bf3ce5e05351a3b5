from collections import deque

from riffle.plugin import Answer, Shedder, Window, param


class NearMatches(Shedder):
    """Takes items in random order, but looks next at the neighbours of a match."""

    reach: int = param(2, "How many items on each side of a match to look at", at_least=0)

    def window_begins(self, window: Window) -> None:
        self.queue: deque[int] = deque(window.random.permutation(window.size).tolist())

    def next(self, window: Window) -> int | None:
        while self.queue:
            position = self.queue.popleft()
            if not window.answered[position]:
                return position
        return None

    def item_ends(self, window: Window, answer: Answer) -> None:
        if answer.matched:
            first, last = answer.position - self.reach, answer.position + self.reach
            self.queue.extendleft(range(max(first, 0), min(last + 1, window.size)))

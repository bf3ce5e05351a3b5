"""A small experiment with all that complicates a bill: shared features, guards and errors."""

from random import Random

FEATURES = {"g": 7.0, "h": 3.0}
# Each filter's field, cost and guards.
FILTERS = {
    "f0": ("c0", 4.0, []),
    "f1": ("c1", 1.0, ["f0"]),
    "f2": ("c2", 3.0, []),
    "f3": ("c3", 5.5, []),
    "f4": ("c4", 2.0, ["f1", "f3"]),
    "f5": ("c5", 9.0, []),
    "f6": ("g", 1.0, []),
    "f7": ("g", 0.5, []),
    "f8": ("h", 2.0, ["f2"]),
    "f9": ("h", 0.0, []),
}
THRESHOLDS = {"f7": 6, "f9": 5}
ITEMS = 300
FUNCTIONS = """
def g(c6: int) -> int:
    return c6

def h(c7: int) -> int:
    return c7
"""


def rows(seed):
    """Values from 0 to 9, which fall halfway. One cell in 25 is no number, and so an error."""
    draw = Random(seed)
    lines = [",".join(f"c{column}" for column in range(8))]
    for item in range(ITEMS):
        most = [10 if item < ITEMS / 2 or column % 2 else 5 for column in range(8)]
        lines.append(
            ",".join("x" if draw.random() < 0.04 else str(draw.randrange(m)) for m in most)
        )
    return "\n".join(lines) + "\n"


def tangled(folder, seed=1):
    """Writes its inputs, and returns the experiment."""
    (folder / "rows.csv").write_text(rows(seed))
    (folder / "tangled_features.py").write_text(FUNCTIONS)
    draw = Random(seed)
    return {
        "window": 50,
        "calibrate": 10,
        "workload": {"plugin": "table", "path": "rows.csv"},
        "features": {
            name: {"python": f"tangled_features:{name}", "cost": cost}
            for name, cost in FEATURES.items()
        },
        "filters": {
            name: {"test": f"{field} >= {THRESHOLDS.get(name, 3)}", "cost": cost, "after": guards}
            for name, (field, cost, guards) in FILTERS.items()
        },
        "queries": {f"q{n}": draw.sample(list(FILTERS), draw.randint(2, 4)) for n in range(9)},
    }

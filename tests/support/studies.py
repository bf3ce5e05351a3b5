"""A small study that uses each kind of file that a bundle must hold."""

import shutil

MODELS = """
from helpers.limits import LIMIT

def is_big(x: int) -> bool:
    return x > LIMIT
"""

MONITOR = '''
from riffle.plugin import Monitor, Run, SignalKind, param
from periods import SCALE

class Clock(Monitor):
    """Alarms at a fixed period."""

    every: int = param(5, "Tens of items between alarms")

    def item_ends(self, run: Run) -> None:
        if run.item % (self.every * SCALE) == 0:
            run.signal(SignalKind.ALL_CHANGED)
'''

EXPERIMENT = """
window = 50
workload = {{ plugin = "table", path = "{rows}" }}
queries = {{ both = ["big", "odd"], few = ["big", "small"] }}

[filters]
big = {{ python = "models:is_big", cost = 2 }}
odd = {{ python = "../shared/parity.py:is_odd", cost = 3 }}
small = {{ test = "y < 4", cost = 1 }}

[matrix]
strategy = [
  {{ name = "built", base = "filada", monitors = [{{ plugin = "build/mine.so" }}] }},
  {{ name = "script", base = "filada", monitors = [{{ plugin = "clock.py" }}] }},
]
"""


def rows(changed=None):
    """In the row `changed`, x is not big, though it was."""
    cells = [(0 if i == changed else 10 + i * 7 % 13, i % 9) for i in range(300)]
    return "x,y\n" + "".join(f"{x},{y}\n" for x, y in cells)


def write_study(build, home, data):
    """Returns its folder, which is in `home`. It names its input, in `data`, by the full path."""
    study = home / "study"
    files = {
        data / "rows.csv": rows(),
        home / "shared/parity.py": "def is_odd(y: int) -> bool:\n    return y % 2 == 1\n",
        study / "e.toml": EXPERIMENT.format(rows=data / "rows.csv"),
        study / "models.py": MODELS,
        study / "helpers/__init__.py": "",
        study / "helpers/limits.py": "LIMIT = 5\n",
        study / "clock.py": MONITOR,
        study / "periods.py": "SCALE = 10\n",
        study / "build/notes.txt": "no run reads this",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    shutil.copy(build / "lib/riffle/plugins/monitors/wilson.so", study / "build/mine.so")
    return study

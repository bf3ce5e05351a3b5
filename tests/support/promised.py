"""A small experiment under a promise: two common queries that words foretell, and a rare one."""

import csv
import random
from pathlib import Path

ITEMS = 3000
NAMES = ("hot", "wet", "rare")
CASE = """
visible = ["text"]
workload = { plugin = "table", path = "rows.csv" }
promise = { recall = 0.8 }
[filters]
hot = { test = "hot == 1", cost = 1 }
wet = { test = "wet == 1", cost = 1 }
rare = { test = "rare == 1", cost = 1 }
[queries]
hot = ["hot"]
wet = ["wet"]
rare = ["rare"]
"""


def write_case():
    draw = random.Random(1)
    lines = ["text," + ",".join(NAMES)]
    for item in range(ITEMS):
        words = [draw.choice(["sun", "fog", "ice"]), draw.choice(["rain", "wind", "calm"])]
        hot, wet = (draw.random() < (0.8 if word in words else 0.05) for word in ("sun", "rain"))
        lines.append(f"{' '.join(words)},{hot:d},{wet:d},{item % 150 == 149:d}")
    Path("rows.csv").write_text("\n".join(lines))
    Path("case.toml").write_text(CASE)


def truth_of():
    with Path("rows.csv").open() as file:
        return [{name for name in NAMES if row[name] == "1"} for row in csv.DictReader(file)]

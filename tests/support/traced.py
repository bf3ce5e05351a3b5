"""Experiments that the tests of traces share."""

import json

# "low" names a guard that comes after it, and two filters share the feature "score".
MODELS = """
window = 20
[workload]
plugin = "table"
path = "rows.csv"
[features]
score = { model = "number" }
place = { model = "text", cost = 7.0 }
[filters]
low = { test = "score < 6", cost = 0.5, after = ["third"] }
high = { test = "score > 2", cost = 0.25, selectivity = 0.9 }
third = { model = "number", cost = 2.0 }
city = { test = "place contains 'År'", cost = 1.0, after = ["third"] }
long = { test = "n >= 40", cost = { column = "ms" } }
[queries]
middle = ["low", "high"]
far = ["city", "long"]
late = ["long", "high"]
"""

SYNTHETIC = """
[workload]
plugin = "synthetic"
items = 5000
filters = 12
queries = 10
popularity = [2, 4]
"""

REPLAY = '[workload]\nplugin = "trace"\npath = "trace.h5"\n'


def write_rows(path, count):
    rows = "".join(f"{n},{1 + n % 3},{'' if n % 9 == 0 else f'é{n}'}\n" for n in range(count))
    path.write_text("n,ms,note\n" + rows)


def answers(done):
    return [json.loads(line) for line in done.stdout.splitlines()]

"""What is pinned of release 0.1, and how each part is taken from a build tree.

python -m compatibility.release BUILD       writes own_strategies.json anew
python -m compatibility.release BUILD DIR   also writes all the rest, to freeze a release in DIR
"""

import sys
import tempfile
from pathlib import Path

from compatibility import outcomes, surface
from compatibility.comparison import to_text

FROZEN = Path(__file__).parent / "0.1"
OWN_RESULTS = Path(__file__).parent / "own_strategies.json"

# Experiments by name. Of the first the evaluations are pinned, and of the second the whole log.
OF_STRATEGIES = ["drift", "pipeline", "guarded", "shedding"]
OF_WHOLE_LOGS = ["defaults", "keys", "matrix", "functions", "classes"]
OF_PLUGIN_SOURCES = ["sdk", "common"]  # whole logs too; each needs the library of its name
# Riffle's own strategies may improve, so their results are kept outside the frozen folder.
OWN = {
    "drift": ["riffle", "clairvoyant"],
    "guarded": ["riffle", "clairvoyant"],
    "shedding": ["triage"],
}


def results(build, folder, name, *options):
    reduce = outcomes.of_strategy if name in OF_STRATEGIES else outcomes.of_whole_log
    logs = outcomes.run(build, folder / f"{name}.toml", *options)
    return {cell: reduce(log) for cell, log in logs.items()}


def own_results(build, folder, name):
    return results(build, folder, name, f"--set=matrix.strategy={OWN[name]}")


def plugin_results(build, folder, name, form):
    return results(build, folder, name, f"--plugin-path={build / 'tests/compatibility' / form}")


def write(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(to_text(value) + "\n")


def main(build, release=None):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        outcomes.prepare(release or FROZEN, folder)
        write(OWN_RESULTS, {name: own_results(build, folder, name) for name in OWN})
        if release is None:
            return
        for name in OF_STRATEGIES + OF_WHOLE_LOGS:
            write(release / f"results/{name}.json", results(build, folder, name))
        for name in OF_PLUGIN_SOURCES:
            write(release / f"results/{name}.json", plugin_results(build, folder, name, "source"))
    for area, describe in surface.AREAS.items():
        options = ["--homes"] if area == "python" else []
        write(release / f"surface/{area}.json", describe(build, *options))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))

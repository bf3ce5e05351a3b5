"""Includes run one way: the build refuses any other, and no C++ modules form a circle."""

import json
import re
import shlex
import subprocess
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)


@pytest.fixture(scope="module")
def includes(root):
    """For each C++ file of the product, the product's files that it includes."""
    files = {
        file
        for folder in ("framework", "plugins")
        for file in (root / folder).rglob("*")
        if file.suffix in (".h", ".hpp", ".cpp")
    }
    by_name = {f"{file.parent.name}/{file.name}": file for file in files}
    found = {}
    for file in files:
        names = INCLUDE.findall(file.read_text())
        assert not any(".." in name for name in names), f"{file} reaches around its include path"
        targets = {by_name.get(name, file.parent / name) for name in names}
        found[file] = targets & files
    return found


@pytest.mark.parametrize(
    "part", [lambda file: file.parent, lambda file: file.with_suffix("")], ids=["folder", "module"]
)
def test_there_is_no_circle(includes, part):
    uses = defaultdict(set)
    for file, targets in includes.items():
        uses[part(file)] |= {part(target) for target in targets} - {part(file)}
    assert sum(map(len, uses.values())) > 50
    TopologicalSorter(uses).prepare()


@pytest.mark.parametrize(
    ("target", "below", "above"),
    [
        ("layer-support", "riffle/abi.h", "plugin/library.hpp"),
        ("layer-plugin", "support/node.hpp", "experiment/overrides.hpp"),
        ("layer-experiment", "plugin/library.hpp", "engine/events.hpp"),
        ("layer-engine", "experiment/overrides.hpp", "store/atomic_file.hpp"),
        ("layer-store", "support/node.hpp", "engine/events.hpp"),
        ("layer-run", "store/atomic_file.hpp", "process/process.hpp"),
        ("layer-run", "engine/events.hpp", "common/words.hpp"),
        ("layer-batch", "process/process.hpp", "cli/python.hpp"),
        ("monitor-wilson", "common/words.hpp", "engine/events.hpp"),
        ("monitor-wilson", "riffle/abi.h", "tabular/text.hpp"),
    ],
)
def test_a_layer_sees_only_those_below_it(build, target, below, above):
    commands = json.loads((build / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in commands if f"/{target}.dir/" in entry["output"])
    compiler = shlex.split(command.split(" -o ")[0])
    source = f"#if !__has_include(<{below}>) || __has_include(<{above}>)\n#error\n#endif\n"
    subprocess.run(
        [*compiler, "-E", "-xc++", "-o/dev/null", "-"], input=source, text=True, check=True
    )

"""Writes the plugin reference from the plugins' own declarations.

reference.py PROGRAM PAGE
"""

import json
import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

OPENING = """\
# Plugin reference

`make reference` writes this page from the plugins' declarations and `plugins/strategies.toml`. A
test fails when it is out of date. `riffle plugins NAME` shows the same for any one plugin.
"""

Table = dict[str, Any]


def prose(text: str) -> str:
    """Text that Markdown shows as it is, but for its `code`."""
    parts = re.split(r"(`[^`]+`)", text)
    parts[::2] = [re.sub(r"([\\*<\[`])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def heading(plugin: Table) -> str:
    return f"{plugin['role'].capitalize()} `{plugin['name']}`"


def link(role: str, name: str) -> str:
    return f"[`{name}`](#{role}-{name})"


def default_of(parameter: Table) -> str:
    if parameter["required"]:
        return "required"
    return "none" if parameter["default"] is None else f"`{json.dumps(parameter['default'])}`"


def describe_plugin(plugin: Table) -> Iterator[str]:
    yield f"\n### {heading(plugin)}\n"
    yield prose(plugin["summary"].rstrip(".")) + "."
    if plugin["oracle"]:
        yield "It is an oracle: it sees what it did not pay for."
    if plugin["citation"]:
        yield f"Source: {prose(plugin['citation'].rstrip('.'))}."
    if plugin["parameters"]:
        yield "\n| parameter | default | allowed | meaning |\n|---|---|---|---|"
    for parameter in plugin["parameters"]:
        allowed, meaning = prose(parameter["allowed"]), prose(parameter["help"])
        yield row(f"`{parameter['name']}`", default_of(parameter), allowed, meaning)


def parts_of(strategy: Table) -> Iterator[str]:
    if "base" in strategy:
        yield f"as `{strategy['base']}`"
    for key in ("orderer", "monitors", "updater", "shedder", "gate"):
        entries = strategy.get(key, [])
        for entry in entries if isinstance(entries, list) else [entries]:
            arguments = {"plugin": entry} if isinstance(entry, str) else dict(entry)
            name = arguments.pop("plugin")
            given = "".join(f" `{k} = {json.dumps(v)}`" for k, v in arguments.items())
            yield link(key.removesuffix("s"), name) + given


def describe_strategies(settings: Table) -> Iterator[str]:
    orderer = link("orderer", settings["default_orderer"])
    yield "\n## Strategies\n"
    yield f"The default is `{settings['default']}`. One that names no orderer has {orderer}.\n"
    yield "| name | plugins | summary |\n|---|---|---|"
    for name, strategy in settings.items():
        if isinstance(strategy, dict):
            yield row(f"`{name}`", ", ".join(parts_of(strategy)), prose(strategy["summary"]))


def page(plugins: list[Table], strategies: Table) -> Iterator[str]:
    roles = {role: list(group) for role, group in groupby(plugins, lambda plugin: plugin["role"])}
    yield OPENING
    yield "| role | plugins |\n|---|---|"
    for role, group in roles.items():
        yield row(role, ", ".join(link(role, plugin["name"]) for plugin in group))
    yield from describe_strategies(strategies)
    for role, group in roles.items():
        yield f"\n## {role.capitalize()}s"
        for plugin in group:
            yield from describe_plugin(plugin)


def main(program: Path, target: Path) -> None:
    shipped_only = os.environ | {"RIFFLE_PLUGIN_PATH": ""}
    listing = subprocess.check_output([program, "plugins", "--json"], env=shipped_only)
    settings = (program.parent.parent / "lib/riffle/plugins/strategies.toml").read_text()
    target.write_text("\n".join(page(json.loads(listing), tomllib.loads(settings))) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""Reads SpamAssassin's .cf files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

RULE_KINDS = {
    "meta",
    "header",
    "body",
    "rawbody",
    "uri",
    "full",
    "mimeheader",
    "uri_detail",
    "askdns",
}


@dataclass
class Config:
    rules: dict[str, tuple[str, str]] = field(default_factory=dict)
    flags: dict[str, list[str]] = field(default_factory=dict)
    tags: dict[tuple[str, str], str] = field(default_factory=dict)
    replaced: set[str] = field(default_factory=set)


def active_lines(text: str) -> Iterator[list[str]]:
    """Split the lines that version 4, with every plugin and feature, would read."""
    conditions: list[bool] = []
    for raw in text.split("\n"):
        line = re.sub(r"(?<!\\)#.*", "", raw).strip(" \t\r")
        words = re.split(r"[ \t]+", line, maxsplit=2)
        if words[0] in ("if", "ifplugin"):
            conditions.append(not re.match(r"if\s+(!|\(version <)", line))
        elif words[0] == "else":
            conditions[-1] = not conditions[-1]
        elif words[0] == "endif":
            conditions = conditions[:-1]
        elif len(words) > 1 and all(conditions):
            yield [*words, ""][:3]


def read_config(files: Iterable[bytes]) -> Config:
    config = Config()
    for contents in files:
        for kind, name, rest in active_lines(contents.decode("latin-1")):
            if kind in RULE_KINDS:
                config.rules[name] = kind, rest
            elif kind == "tflags":
                config.flags[name] = rest.split()
            elif kind == "replace_rules":
                config.replaced.update([name, *rest.split()])
            elif kind.startswith("replace_"):
                config.tags[kind.removeprefix("replace_"), name] = rest
    return config

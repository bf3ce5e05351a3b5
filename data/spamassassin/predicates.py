"""Translates a rule that matches a pattern, from Perl's dialect."""

import re
from dataclasses import dataclass

import regex

from .rule_files import Config


class Unsupported(Exception):
    """A rule is outside the subset that is converted; the argument says why."""


@dataclass
class Predicate:
    kind: str
    pattern: regex.Pattern[str] | None  # None: the header only has to exist
    header: str = ""
    negated: bool = False
    if_unset: str = ""


def replace_tags(source: str, config: Config) -> str:
    """Expand <TAG>s as the ReplaceTags plugin does."""
    modifiers = {"pre": "", "inter": "", "post": ""}
    for kind, name in re.findall(r"<(pre|inter|post) (\w+)>", source):
        modifiers[kind] = config.tags.get((kind, name), "")
    source = re.sub(r"<(pre|inter|post) \w+>", "", source)

    def expand(match: re.Match[str]) -> str:
        value = config.tags.get(("tag", match[1]))
        if value is None:
            return match[0]
        inter = modifiers["inter"] if match[2] else ""
        return modifiers["pre"] + value + modifiers["post"] + inter

    for _ in range(5):  # tags may hold tags
        source = re.sub(r"<(\w+)>(?=(<\w+>)?)", expand, source)
        modifiers = dict.fromkeys(modifiers, "")
    return source


def translate_escape(match: re.Match[str]) -> str:
    if match[1]:
        code = int(match[1], 16)
        return rf"\x{code:02x}" if code < 256 else rf"\U{code:08x}"
    return {r"\Z": r"(?=\n?\Z)", r"\z": r"\Z", r"\e": r"\x1b"}.get(match[0], match[0])


def compile_pattern(literal: str) -> regex.Pattern[str]:
    match = re.fullmatch(r"(?:/|m\W)(.*)\W([a-z]*)", literal)
    if not match or re.search(r"%\{[A-Z]", literal):
        raise Unsupported("pattern not translated")
    source = re.sub(r"\\x\{([0-9a-fA-F]+)\}|\\.", translate_escape, match[1])
    flags = "".join(flag for flag in "imsx" if flag in match[2])
    if "m" in flags:  # Perl's ^ does not match after a final newline
        tokens = re.findall(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]|.", source)
        source = "".join(r"(?:^(?!(?<=\n)\Z))" if token == "^" else token for token in tokens)
    try:
        return regex.compile(f"(?a{flags}){source}")
    except regex.error as error:
        raise Unsupported("pattern not translated") from error


def build_predicate(name: str, config: Config) -> Predicate:
    kind, text = config.rules[name]
    if kind == "askdns" or text.startswith("eval:"):
        raise Unsupported("eval or network rule")
    if kind not in ("header", "body", "rawbody", "uri"):
        raise Unsupported("full, mimeheader or uri_detail rule")
    if name in config.replaced:
        text = replace_tags(text, config)
    if kind != "header":
        if kind == "body" and "nosubject" in config.flags.get(name, []):
            kind = "nosubject"
        return Predicate(kind, compile_pattern(text))
    if text.startswith("exists:"):
        return Predicate(kind, None, text.removeprefix("exists:"))
    match = re.fullmatch(r"(\S+?)\s*([=!])~\s*(.*?)(?:\s+\[if-unset:\s*(.*)\])?", text)
    if not match:
        raise Unsupported("pattern not translated")
    pattern = compile_pattern(match[3])
    return Predicate(kind, pattern, match[1], match[2] == "!", match[4] or "")

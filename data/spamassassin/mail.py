"""Renders a message, and tests predicates on it."""

import email
import email.errors
import email.header
import email.utils
import html
import re
from email.message import Message

from .predicates import Predicate

TIMEOUT_S = 2.0
PART_CHARS = 50_000
BLOCK_TAGS = "p|hr|blockquote|pre|title|h[1-6]"
SPACE_TAGS = "br|div|li|th|td|dt|dd"


def decode_words(value: str) -> str:
    value = re.sub(r"\n[ \t]+", " ", value)
    try:
        words = email.header.decode_header(value)
    except email.errors.HeaderParseError:
        return value
    return "".join(w if isinstance(w, str) else w.decode("latin-1") for w, _ in words)


def render_html(source: str) -> str:
    text = re.sub(r"(?is)<!--.*?-->|<(script|style)\b.*?</\1>", "", source)
    text = re.sub(r"(?a)\s+", " ", text)
    text = re.sub(rf"(?i)</?({BLOCK_TAGS})\b[^>]*>|(<br\b[^>]*> ?){{2,}}", "\n\n", text)
    text = re.sub(rf"(?i)</?({SPACE_TAGS})\b[^>]*>", " ", text)
    return html.unescape(re.sub(r"<[^>]*>", "", text).replace("&nbsp;", " "))


def external_relays(received: list[str]) -> str:
    """Rebuild X-Spam-Relays-External from the hops that name a public address."""
    relays = []
    for line in (" ".join(value.split()) for value in received):
        hop = re.match(r"from (\S+)(.*?) by (\S+)", line)
        address = hop and re.search(r"[\[(](\d+\.\d+\.\d+\.\d+)[\])]", hop[1] + hop[2])
        if not hop or not address or "fetchmail" in line:
            continue
        if re.match(r"127\.|10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.", address[1]):
            continue
        stated = re.search(r"(?i)helo[= ]([^\s)]+)", hop[2])
        reverse = re.search(r"\((?:\S+@)?([\w.-]+) \[", hop[2])
        helo = stated[1] if stated else hop[1]
        rdns = reverse[1] if reverse else hop[1] if stated else ""
        rdns = "" if rdns == "unknown" or rdns.startswith("[") else rdns
        helo = re.sub(r"[\[\]]", "!", helo)
        queue_id = "".join(re.findall(r" id <?([^\s;>]+)", line)[:1])
        relays.append(
            f"[ ip={address[1]} rdns={rdns} helo={helo} by={hop[3]} "
            f"ident= envfrom= intl=0 id={queue_id} auth= msa=0 ]"
        )
    return " ".join(relays)


class Mail:
    """The views of one message that rules match against."""

    def __init__(self, data: bytes) -> None:
        head = data.decode("latin-1").partition("\n\n")[0]
        self.fields: list[tuple[str, str]] = re.findall(
            r"(?m)^([!-9;-~]+):[ \t]*(.*(?:\n[ \t].*)*)", head
        )
        self.cache: dict[str, str | None] = {}
        raw, rendered = [], []
        for part in email.message_from_bytes(data).walk():
            if text := self.decoded(part):
                raw.append(text)
                rendered.append(render_html(text) if part.get_content_subtype() == "html" else text)
        blocks = re.split(r"(?a)\n\s*\n", "\n\n".join(rendered))
        lines = [re.sub(r"(?a)\s+", " ", block) + "\n" for block in blocks if block.strip()]
        links = re.findall(r"""(?i)\b(?:href|src|action)\s*=\s*["']?([^\s"'>]+)""", "\n".join(raw))
        for link in re.findall(
            r"""(?i)\b(?:https?://|ftp://|mailto:|www\.)[^\s<>"']+""", "".join(lines)
        ):
            links.append(re.sub(r"(?i)^(?=www\.)", "http://", link.rstrip(".,;:!?)")))
        self.views = {
            "body": [self.header("subject") or "\n", *lines],
            "nosubject": lines,
            "rawbody": raw,
            "uri": sorted(set(links)),
        }

    @staticmethod
    def decoded(part: Message) -> str:
        payload = part.get_payload(decode=True)
        if part.get_content_maintype() == "text" and isinstance(payload, bytes):
            return payload[:PART_CHARS].decode("latin-1")
        return ""

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.fields if name.lower() in names]

    def header(self, spec: str) -> str | None:
        if spec not in self.cache:
            self.cache[spec] = self.render_header(*spec.split(":"))
        return self.cache[spec]

    def render_header(self, name: str, *modes: str) -> str | None:
        show = str if "raw" in modes else decode_words
        # Names of pseudo-headers are case-sensitive; those of real headers are not.
        if name in ("ALL", "ALL-EXTERNAL"):
            return "".join(f"{key}: {show(value)}\n" for key, value in self.fields)
        if name in ("X-Spam-Relays-External", "X-Spam-Relays-Untrusted"):
            return external_relays(self.values("received"))
        if name == "EnvelopeFrom":
            name, modes = "return-path", ("addr",)
        aliases = {
            "ToCc": ["to", "cc"],
            "MESSAGEID": ["message-id", "resent-message-id", "x-message-id"],
        }
        values = self.values(*aliases.get(name, [name.lower()]))
        if not values:
            return None
        if "addr" in modes or "name" in modes:
            display, address = email.utils.getaddresses(values[:1])[0] if values[0] else ("", "")
            return address if "addr" in modes else show(display)
        return "".join(f"{show(value)}\n" for value in values)

    def test(self, predicate: Predicate) -> bool:
        if predicate.pattern is None:
            return self.header(predicate.header) is not None
        if predicate.kind == "header":
            texts = [self.header(predicate.header) or predicate.if_unset]
        else:
            texts = self.views[predicate.kind]
        found = any(predicate.pattern.search(text, timeout=TIMEOUT_S) for text in texts)
        return found != predicate.negated

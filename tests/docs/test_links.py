"""Every relative link, anchor and repository path that the Markdown files name exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = [
    entry.name
    for entry in ROOT.iterdir()
    if entry.is_dir() and not entry.name.startswith((".", "build", "results"))
]
FILES = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")]
PAGES = sorted([*ROOT.glob("*.md"), *(path for path in FILES if path.suffix == ".md")])
# What the reader is told to make.
NOT_YET_THERE = {"data/public", "plugins/monitors/spike.cpp"}

FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`[^`]+`")
PATH = re.compile(r"(?<![\w./~$*-])\w[\w.-]*(?:/[\w.*-]+)+")
SOURCE_SUFFIXES = (".c", ".h", ".cpp", ".hpp", ".py", ".mk", ".cmake", ".md")


def anchors(page):
    """As GitHub derives them from the headings."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE):
        slug = anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        found.add(anchor)
    return found


def broken_links(page):
    prose = SPAN.sub("", FENCED.sub("", page.read_text()))
    for link in re.findall(r"\]\(([^)\s]+)", prose):
        if re.match(r"[a-z]+:", link):
            continue
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def is_missing(path):
    """A path from the root must exist. One like `riffle/run.hpp` must be the end of some file's."""
    pattern = re.sub(r"\b[A-Z]{2,}(?=s?\b)(?!\.md|\.cff)", "*", path)  # NAME stands for any
    if path.partition("/")[0] in FOLDERS:
        return path not in NOT_YET_THERE and not any(ROOT.glob(pattern))
    return path.endswith(SOURCE_SUFFIXES) and not any(file.match(pattern) for file in FILES)


def missing_paths(page):
    text = page.read_text()
    code = "\n".join([*FENCED.findall(text), *SPAN.findall(FENCED.sub("", text))])
    return [path for path in PATH.findall(code) if is_missing(path.rstrip("."))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_what_a_page_names_exists(page):
    assert [*broken_links(page), *missing_paths(page)] == []


def test_faults_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `run`'s cost\n"
        "[good](#a-runs-cost) [bad](page.md#price) ![bad](gone.svg) [far](https://example.org/x)\n"
        "`plugins/ROLEs`, `docs/*.md`, `<riffle/run.hpp>`, `results/a.h5`, `framework/gone`\n"
        "```sh\n# price\npython gone/script.py\n```\n"
    )
    assert list(broken_links(page)) == ["page.md#price", "gone.svg"]
    assert missing_paths(page) == ["gone/script.py", "framework/gone"]

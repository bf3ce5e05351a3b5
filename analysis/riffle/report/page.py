"""Asks each section for its blocks, and writes the page."""

import base64
import importlib
import os
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import jinja2

from riffle import export
from riffle.errors import InputError
from riffle.log import Log
from riffle.plots import _fonts
from riffle.plots.style import render
from riffle.report import leaders, sections
from riffle.report.blocks import Block, Options, Plot, Table
from riffle.run_set import RunSet

# Up to this many logs are each shown in detail; of more, one is.
MOST_DETAILED = 3
ROWS_IN_VIEW = 30
MOST_ROWS = 500
SIGNATURE = b'<meta name="generator" content="riffle report">'


@dataclass
class Section:
    title: str
    blocks: list[Block]


@dataclass
class Part:
    """The comparison of all the runs, or one run in detail."""

    title: str
    prefix: str  # of its anchors and exported files
    sections: list[Section] = field(default_factory=list)

    def add(self, module: ModuleType, blocks: Iterable[Block]) -> None:
        if found := list(blocks):
            self.sections.append(Section(module.TITLE, found))


def section_modules() -> list[ModuleType]:
    modules = [
        importlib.import_module(f"{sections.__name__}.{entry.name}")
        for entry in pkgutil.iter_modules(sections.__path__)
    ]
    return sorted(modules, key=lambda module: module.ORDER)


def _detailed(runs: RunSet) -> list[tuple[str, Log]]:
    names = list(runs.keys()["strategy"]) + [log.strategy for log in runs.partial]
    logs = list(zip(names, runs.logs + runs.partial, strict=True))
    if len(logs) <= MOST_DETAILED:
        return logs
    first = leaders.in_order(runs)
    table = runs.summary()
    sound = table.index[table["strategy"].isin(first[:1]) & (table["flag"] == "")]
    return [logs[sound[0] if len(sound) else 0]]


def compose(runs: RunSet, options: Options) -> list[Part]:
    modules = section_modules()
    parts = []
    detailed = _detailed(runs)
    if len(runs) + len(runs.problems) > 1 or not detailed:
        parts.append(Part("All runs", ""))
        comparable = runs.comparable()
        for module in modules:
            if hasattr(module, "of_batch"):
                given = runs if getattr(module, "ALL_RUNS", False) else comparable
                parts[-1].add(module, module.of_batch(given, options))
    logs = len(runs) + len(runs.partial)
    of = f" of {logs:,}" if len(detailed) < logs else ""
    for number, (name, log) in enumerate(detailed, start=1):
        state = " (oracle)" * log.oracle + ("" if log.complete else f", {log.status}")
        parts.append(Part(f"One run{of}: {name}, seed {log.seed}{state}", f"run{number}-"))
        with log.kept_open():
            for module in modules:
                if hasattr(module, "of_run"):
                    parts[-1].add(module, module.of_run(log, options))
    return parts


def _export(parts: list[Part], folder: Path) -> None:
    taken: Counter[tuple[type, str]] = Counter()
    for part in parts:
        for block in (block for section in part.sections for block in section.blocks):
            if not isinstance(block, Table | Plot):
                continue
            name = re.sub(r"[^a-z0-9]+", "-", (part.prefix + block.name).lower()).strip("-")[:100]
            taken[type(block), name] += 1
            if (count := taken[type(block), name]) > 1:
                name += f"_{count}"
            if isinstance(block, Table):
                data = block.shown if block.data is None else block.data
                export.save(data, folder / f"{name}.csv")
                export.save(block.shown, folder / f"{name}.tex")
            else:
                export.save(block.figure, folder / f"{name}.pdf")
                export.save(block.figure, folder / f"{name}.svg")


def _image(figure: Any) -> str:
    """As an image, an SVG can run no script, and its ids cannot clash with another's."""
    return "data:image/svg+xml;base64," + base64.b64encode(render(figure, "svg")).decode()


def _check(runs: RunSet, path: Path, options: Options) -> None:
    if options.horizon < 0:
        raise InputError(f"the horizon must be at least 0 items, not {options.horizon}")
    if options.baseline is not None and options.baseline not in runs.strategies:
        known = ", ".join(runs.strategies) or "none"
        raise InputError(
            f'no complete run has the strategy "{options.baseline}"; there are {known}'
        )
    if options.truth is not None and not any("promise" in log.config for log in runs):
        raise InputError("a truth serves runs under [promise], and no complete run has one")
    export_folders = [] if options.export is None else [Path(options.export, "table").parents]
    for folder in (folder for chain in [path.parents, *export_folders] for folder in chain):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is not a folder; choose another place")
    if path.suffix == ".h5" or str(path) == "-" or (path.exists() and not path.is_file()):
        raise InputError(f"{path} cannot be the report; name an HTML file with -o")
    if not path.exists():
        return
    if any(path.samefile(log.path) for log in runs.logs + runs.partial):
        raise InputError(f"{path} is one of the logs; name an HTML file with -o")
    with path.open("rb") as file:
        start = file.read(500)
    if start and SIGNATURE not in start and not options.force:
        raise InputError(f"{path} exists and is not a report; choose another name, or pass --force")


def write_report(runs: RunSet, path: Path, options: Options) -> Path:
    """An earlier report at `path` is replaced, and only once the new one is whole."""
    _check(runs, path, options)
    parts = compose(runs, options)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "image": _image,
        "as_text": export.as_text,
        "kind": lambda block: type(block).__name__,
    }
    environment.globals |= {"rows_in_view": ROWS_IN_VIEW, "most_rows": MOST_ROWS}
    page = environment.get_template("page.html").render(title=options.title or "Runs", parts=parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".riffle-report-{os.getpid()}")
    try:
        unfinished.write_text(page, encoding="utf-8", errors="replace")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    if options.export is not None:
        with _fonts.one_warning():
            _export(parts, Path(options.export))
    return path

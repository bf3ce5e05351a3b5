"""Runs this folder's batches, writes a report on each, and fills in the tables of a page."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

import riffle
from riffle import overload
from riffle.plots import of_overload

from experiments.pages import fill_in, markdown

HERE = Path(__file__).resolve().parent
TRACES = HERE.parent.parent / "results" / "zebra" / "traces"
MAKERS = import_module("zebra_tables").MAKERS


def experiments() -> list[str]:
    """Those on traces only once `make zebra-traces` has recorded them."""
    recorded = all((TRACES / f"{data}.h5").exists() for data in ("imdb", "amazon", "tweets"))
    if not recorded:
        print("There are no traces, so only the data's own labels are used.", file=sys.stderr)
    names = [name + suffix for suffix in ["", "-models"][: 1 + recorded] for name in MAKERS]
    return [name for name in names if (HERE / f"{name}.toml").exists()]


def draw_figures_8_and_9(runs: riffle.Runs, folder: Path) -> None:
    windows = overload.all_windows(runs.where(seed=1))
    queries = windows.groupby("workload.label", sort=False)
    for number, (_, own) in zip((8, 9), queries, strict=False):
        figure = of_overload.recall_by_window(own, ["workload.rates"])
        riffle.save(figure, folder / f"figure{number}.pdf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="just these experiments")
    parser.add_argument("--page", type=Path, help="a Markdown page with places for the tables")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--no-reports", action="store_true")
    options = parser.parse_args()

    for name in options.only or experiments():
        folder = options.output / name
        runs = riffle.batch(HERE / f"{name}.toml", folder, jobs=options.jobs)
        if runs.problems:
            raise riffle.RunError(f"{name} has {len(runs.problems)} failed runs; see {folder}")
        if cold := sum(map(overload.stayed_cold, runs)):
            print(f"{name}: {cold} runs of Zebra never left the cold start", file=sys.stderr)
        for suffix, table in MAKERS[name.removesuffix("-models")](runs):
            print(f"{name}{suffix}\n{markdown(table)}", flush=True)
            if options.page:
                fill_in(options.page, name + suffix, table)
        if not options.no_reports:
            runs.report(folder / "report.html", title=f"Zebra: {name}")
            if name.startswith("figure10"):
                draw_figures_8_and_9(runs, folder)


if __name__ == "__main__":
    try:
        main()
    except (riffle.InputError, riffle.RunError) as error:
        sys.exit(f"reproduce: {error}")

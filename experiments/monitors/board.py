"""Ranks every shipped monitor on synthetic and redrawn streams, and fills in a page."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import riffle
from riffle import detection
from riffle.export import MISSING

from experiments.leaderboard.measure import batch
from experiments.monitors import river_peer, sweeps
from experiments.monitors.real_rates import real_rates
from experiments.monitors.savings import UPDATERS, savings
from experiments.monitors.standings import RATES, changes, standings, within_rate
from experiments.monitors.streams import SETTINGS, Real, Stream, open_streams
from experiments.pages import fill_in, markdown


def against_river(stream: Stream, folder: Path) -> pd.DataFrame:
    experiment = stream.experiment(SETTINGS["seeds"]["changing"][:1], changing=True)
    strategy = sweeps.as_shadows({name: pair.ours for name, pair in river_peer.PAIRS.items()})
    (log,) = batch(experiment | {"log": "full", "strategy": strategy}, folder)
    return river_peer.compare(log)


def stacked(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, names=["stream"]).droplevel(1).reset_index()


def tables(results: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    changed, saved, river, alarms = {}, {}, {}, {}
    for name, stream in open_streams(results).items():
        folder = results / re.sub(r"\W+", "-", name)
        monitors = sweeps.find_thresholds(stream, folder)
        each = [sweeps.scores(stream, monitors, own, folder / own) for own in ("quiet", "changing")]
        scores = detection.drop_unused_signals(pd.concat(each, ignore_index=True), ["plugin"])
        yield name, standings(scores)
        changed[name] = changes(scores)
        labels = within_rate(scores, max(RATES))["monitor"]
        chosen = {name: sweeps.spread(name, monitors[name])[labels[name]] for name in labels.index}
        saved[name] = savings(stream, chosen, folder / "savings")
        river[name] = against_river(stream, folder / "river")
        if isinstance(stream, Real):
            alarms[name] = real_rates(stream, folder / "alarms")
    yield "changes", stacked(changed)
    for updater in UPDATERS:
        columns = pd.concat({name: own[updater] for name, own in saved.items()}, axis=1)
        yield f"savings with {updater}", columns.fillna(MISSING).rename_axis("monitor")
    yield "change-odds", stacked(alarms)
    yield "river", stacked(river)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder for traces and logs")
    parser.add_argument("page", type=Path, help="the page whose tables are rewritten")
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    try:
        for name, table in tables(arguments.results):
            print(f"\n{name}\n{markdown(table)}", flush=True)
            fill_in(arguments.page, name, table)
    except (riffle.InputError, riffle.RunError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

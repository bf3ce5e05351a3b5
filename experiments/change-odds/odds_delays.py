"""The restricted delay of change-odds, over that of the best other monitor that names a filter."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from odds_shadows import Shadows, Table, change_odds, odds_label, scores
from riffle.equal_rates import by_seed
from riffle.tradeoff import tradeoff
from scipy.stats import bootstrap, gmean

SELECTIVITIES = ([0, 0.25], [0.3, 0.7], [0.7, 1])
SHIFTS = (0.5, 0.25)
RATES = (0.5, 2.0)
ITEMS = 6000
PILOT_SEEDS = range(8101, 8103)
STABLE_SEEDS, CHANGING_SEEDS = range(8201, 8221), range(8301, 8331)
POINTS = 8
TOLERATED = 1.5  # times the rate asked for
# The pilot is short, so the thresholds that it keeps reach well past the rates that are compared.
FEW_ALARMS, MANY_ALARMS = min(RATES) / 3, max(RATES) * 2


@dataclass
class Rival:
    """One monitor with all but its threshold fixed."""

    plugin: str
    variant: Table
    parameter: str
    values: list[float]  # from the strictest to the loosest

    @property
    def name(self) -> str:
        changes = (f"{key} {str(value).lower()}" for key, value in self.variant.items())
        return ", ".join([self.plugin, *changes])

    def shadows(self) -> dict[str, Table]:
        stem = "-".join(self.name.replace(",", "").replace(".", "_").split())
        entry = {"plugin": self.plugin} | self.variant
        return {f"{stem}-{i}": entry | {self.parameter: v} for i, v in enumerate(self.values)}

    def enclosing(self, rates: Mapping[str, float], few: float, many: float) -> tuple[int, int]:
        """The places of the last threshold with few false alarms and of the first with many."""
        found = np.array([rates[label] for label in self.shadows()])
        loose = min(np.flatnonzero(found > many), default=len(found) - 1)
        return int(max(np.flatnonzero(found[: loose + 1] <= few), default=0)), int(loose)


def spread(strict: float, loose: float) -> list[float]:
    return sorted({float(f"{v:.4g}") for v in np.geomspace(strict, loose, POINTS)})[
        :: 1 if strict < loose else -1
    ]


def all_rivals() -> list[Rival]:
    listed = tomllib.loads(Path(__file__).with_name("rivals.toml").read_text())
    return [
        Rival(plugin, variant, parameter, spread(*ends))
        for plugin, entry in listed.items()
        for parameter, ends in entry["threshold"].items()
        for variant in entry["variants"]
    ]


def sweep(selectivity: list[float], results: Path) -> Iterator[tuple[float, pd.DataFrame]]:
    """For each shift, its scores and those of the stable runs. `family` is a rival's name."""
    rivals = all_rivals()

    def run(shadows: Shadows, seeds: range, stage: str, **drift: float) -> pd.DataFrame:
        workload = {"items": ITEMS, "selectivity": selectivity} | drift
        found = scores({"workload": workload}, shadows, seeds, results / f"{stage} {selectivity}")
        names = {label: rival.name for rival in rivals for label in rival.shadows()}
        return found.assign(family=found["monitor"].map(names).fillna("change-odds"))

    def mean_rates(found: pd.DataFrame) -> dict[str, float]:
        means = found.groupby("monitor")["false_alarm_rate"].mean()
        return {str(label): rate for label, rate in means.items()}

    def every_shadow() -> dict[str, Table]:
        return {label: entry for rival in rivals for label, entry in rival.shadows().items()}

    rates = mean_rates(run(every_shadow(), PILOT_SEEDS, "pilot", changed=0))
    for rival in rivals:
        strict, loose = rival.enclosing(rates, FEW_ALARMS, MANY_ALARMS)
        rival.values = spread(rival.values[strict], rival.values[loose])

    stable = run(every_shadow() | change_odds(RATES), STABLE_SEEDS, "stable", changed=0)
    rates, needed = mean_rates(stable), change_odds(RATES)
    for rival in rivals:
        ends = [rival.enclosing(rates, rate, TOLERATED * rate) for rate in RATES]
        places = {place for strict, loose in ends for place in range(strict, loose + 1)}
        needed |= dict(list(rival.shadows().items())[place] for place in sorted(places))
    for shift in SHIFTS:
        changing = run(needed, CHANGING_SEEDS, f"shift {shift}", shift=shift)
        yield shift, pd.concat([stable, changing], ignore_index=True)


def delays_by_seed(found: pd.DataFrame, rate: float) -> pd.DataFrame:
    """A column for each rival at that rate, and for each of its thresholds that raises fewer."""
    points = tradeoff(found, [])
    within = found["monitor"].isin(points.loc[points["false_alarm_rate"] <= rate, "monitor"])
    between = by_seed(found, [], rate).assign(monitor="interpolated")
    candidates = pd.concat([between, found[within & (found["changes"] > 0)]])
    return candidates.pivot(index="seed", columns=["family", "monitor"], values="restricted_delay")


@dataclass
class Contest:
    """One setting at one rate, with the restricted delays of each seed."""

    row: Table
    own: pd.Series
    rivals: dict[str, pd.Series]  # the quickest, by what it was allowed


def contest(setting: Table, found: pd.DataFrame, rate: float) -> Contest:
    own = found[found["monitor"] == odds_label(rate)]
    stable, changing = own[own["changes"] == 0], own[own["changes"] > 0].set_index("seed")
    amid_changes = changing["false_alarm_rate"].mean()
    others = found[found["family"] != "change-odds"]
    tuned = delays_by_seed(others, rate)
    defaults = [rival.name for rival in all_rivals() if not rival.variant]
    fields = {
        "tuned": tuned,
        "defaults": tuned.loc[:, tuned.columns.isin(defaults, level="family")],
        "matched": delays_by_seed(others, max(rate, amid_changes)),
    }
    rivals = {name: field[field.mean().idxmin()] for name, field in fields.items()}
    delay = changing["restricted_delay"]
    row = setting | {
        "asked": f"{rate:g}",
        "raised": f"{stable['false_alarm_rate'].mean():.2f}",
        "amid changes": f"{amid_changes:.2f}",
        "delay": f"{delay.mean():.1f}",
        "best rival": tuned.T.mean(axis=1).groupby("family").min().idxmin(),
        "its delay": f"{rivals['tuned'].mean():.1f}",
        "ratio": f"{delay.mean() / rivals['tuned'].mean():.2f}",
    }
    return Contest(row, delay, rivals)


def summary(contests: list[Contest], rivals: str) -> Table:
    own = pd.concat([each.own for each in contests], axis=1)
    theirs = pd.concat([each.rivals[rivals] for each in contests], axis=1).loc[own.index]

    def ratios(seeds: np.ndarray) -> np.ndarray:
        return np.asarray(own.to_numpy()[seeds].mean(0) / theirs.to_numpy()[seeds].mean(0))

    seeds = np.arange(len(own))
    resampled = bootstrap([seeds], lambda drawn: gmean(ratios(drawn)), n_resamples=2000, rng=0)
    return {
        "geometric mean": f"{gmean(ratios(seeds)):.3f}",
        "95% interval": "{:.3f} to {:.3f}".format(*resampled.confidence_interval),
        "worst": f"{ratios(seeds).max():.3f}",
    }


def tables(results: Path) -> dict[str, pd.DataFrame]:
    contests = [
        contest({"s": "{} to {}".format(*selectivity), "shift": str(shift)}, found, rate)
        for selectivity in SELECTIVITIES
        for shift, found in sweep(selectivity, results)
        for rate in RATES
    ]
    summaries = [
        {"rivals": rivals, "asked": asked}
        | summary([each for each in contests if each.row["asked"] == asked], rivals)
        for rivals in contests[0].rivals
        for asked in map("{:g}".format, RATES)
    ]
    return {"delays": pd.DataFrame(c.row for c in contests), "summary": pd.DataFrame(summaries)}

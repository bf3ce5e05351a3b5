"""The paper's written claims, each as a band that a measure should lie in.

A case supports a claim if its interval lies inside the band, and contradicts it if it lies wholly
outside. The intervals are at 95% for a claim's cases together (Bonferroni). The paper's "around x"
is read as half of x to one and a half times x.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf

import pandas as pd
import paper_measures as measures
from paper_measures import CHANGED, RANGE, Batches, Samples, cost, excess
from riffle import stats

LESS, MORE = (-inf, 0.0), (0.0, inf)
RIVALS = ("na", "periodic", "filada")


@dataclass(frozen=True)
class Claim:
    source: str
    text: str
    samples: Samples
    band: tuple[float, float]
    form: str = "{:+z.1%}"


def together(*parts: Samples) -> Samples:
    return pd.concat(dict(enumerate(parts)), names=["part"])


def only(samples: Samples, axis: str, *values: object) -> Samples:
    return samples[samples.index.get_level_values(axis).isin(values)]


def steps(table: Samples, axis: str, *values: object) -> Samples:
    """The relative rise from each value of the axis to the next."""
    order = values or table.index.unique(axis)
    at = [table.xs(value, level=axis) for value in order]
    rises = together(*(after / before - 1 for before, after in pairwise(at)))
    return rises.stack() if isinstance(rises, pd.DataFrame) else rises


def against_rivals(table: pd.DataFrame) -> Samples:
    return together(*(excess(table, "a-filada", rival) for rival in RIVALS))


def sweeps(batches: Batches) -> Iterator[Claim]:
    table = cost(batches["figure6"])
    for timing in ("synchronous", "asynchronous"):
        part = only(table, measures.TIMING, timing)
        for name, title in (("filada", "FilAda"), ("a-filada", "A-FilAda")):
            text = f"{title} costs less than NA after {timing} changes"
            yield Claim("Fig. 6", text, excess(part, name, "na"), LESS)
    text = "A-FilAda costs less than FilAda after asynchronous changes"
    yield Claim("Fig. 6", text, excess(part, "a-filada", "filada"), LESS)

    table = cost(batches["figure7"])
    yield Claim(
        "Fig. 7", "Cost falls as popularity rises", steps(table, "workload.popularity"), LESS
    )
    yield Claim("Fig. 7", "A-FilAda beats NA, Periodic and FilAda", against_rivals(table), LESS)
    text = "A-FilAda saves 5% to 10% of NA's cost"
    yield Claim("Fig. 7", text, excess(table, "a-filada", "na"), (-0.10, -0.05))
    both = together(excess(table, "filada", "na"), excess(table, "periodic", "na"))
    yield Claim("Fig. 7", "FilAda and Periodic save little (under 5%)", both, (-0.05, inf))

    table = cost(batches["figure8"])
    first, second, third, last = table.index.unique(RANGE)
    text = "Cost rises in the order [0, 0.25], [0.5, 0.75], [0.25, 0.5], [0.75, 1]"
    yield Claim("Fig. 8", text, steps(table, RANGE, first, third, second, last), MORE)
    yield Claim("Fig. 8", "A-FilAda beats NA, Periodic and FilAda", against_rivals(table), LESS)
    gaps = excess(table, "a-filada", "na")
    text = "A-FilAda's best saving is around 15% of NA's cost"
    best = measures.interval(gaps)["mean"].idxmin()
    yield Claim("Fig. 8", text, only(gaps, RANGE, best), (-0.225, -0.075))
    saved = table["na"] - table["a-filada"]
    lead = [saved.xs(last, level=RANGE) - saved.xs(r, level=RANGE) for r in (first, second, third)]
    text = "A-FilAda saves most at [0.75, 1] (in cost, beyond each other range)"
    yield Claim("Fig. 8", text, together(*lead), MORE, "{:+.1f}")

    table = cost(batches["figure9"])
    yield Claim("Fig. 9", "Cost rises with the share that changes", steps(table, CHANGED), MORE)
    yield Claim("Fig. 9", "A-FilAda beats NA, Periodic and FilAda", against_rivals(table), LESS)
    text = "A-FilAda saves around 10% of NA's cost"
    yield Claim("Fig. 9", text, excess(table, "a-filada", "na"), (-0.15, -0.05))
    text = "FilAda costs more than NA once 90% change"
    yield Claim("Fig. 9", text, only(excess(table, "filada", "na"), CHANGED, 0.9), MORE)

    table = cost(batches["figure10"], "cost")
    text = "A-FilAda costs less than NA at every frequency"
    yield Claim("Fig. 10", text, excess(table, "a-filada", "na"), LESS)
    gaps = excess(table, "filada", "a-filada")
    text = "FilAda beats A-FilAda when there is one change"
    yield Claim("Fig. 10", text, only(gaps, "workload.every", 1500), LESS)
    text = "FilAda loses to A-FilAda when changes are rapid (every 50 to 200 items)"
    yield Claim("Fig. 10", text, only(gaps, "workload.every", 50, 100, 200), MORE)


def trade_offs(batches: Batches) -> Iterator[Claim]:
    during, after = measures.around_adaption(batches["table4"], "na")
    text = "FilAda pays around 20% more than NA while it adapts"
    yield Claim("Table 4", text, during.groupby([RANGE, "seed"]).mean(), (0.1, 0.3))
    text = "FilAda then costs around 20% less than NA"
    yield Claim("Table 4", text, after.groupby([RANGE, "seed"]).mean(), (-0.3, -0.1))

    pay = excess(cost(batches["table5"], "varying"), "a-filada", "na")
    gain = -excess(cost(batches["table5"], "stable"), "a-filada", "na")
    text = "A-FilAda gains more than it pays, from 30% changed on"
    yield Claim("Table 5", text, only(gain - pay, CHANGED, 0.3, 0.5, 0.7), MORE)
    text = "Its gain is greater at 70% changed than at 10%"
    yield Claim("Table 5", text, gain.xs(0.7, level=CHANGED) - gain.xs(0.1, level=CHANGED), MORE)

    both = [batches["figure11"], batches["figure12"]]

    def over_gt(name: str, stage: str) -> Samples:
        return together(*(excess(cost(runs, stage), name, "gt") for runs in both))

    source = "Figs. 11, 12"
    text = "A-FilAda's stable cost is at most 9% above GT's"
    yield Claim(source, text, over_gt("a-filada", "stable"), (-inf, 0.09))
    text = "Its varying cost is at most 36% above GT's"
    yield Claim(source, text, over_gt("a-filada", "varying"), (-inf, 0.36))
    updates = together(*(measures.around_adaption(runs, "gt")[0] for runs in both))
    text = "FilAda costs 50% to 90% more than GT while it adapts"
    yield Claim(source, text, updates.groupby(["part", "seed"]).mean(), (0.5, 0.9))
    text = "FilAda's stable cost is close to GT's (within 5%)"
    yield Claim(source, text, over_gt("filada", "stable"), (-inf, 0.05))


def traffic(batches: Batches) -> Iterator[Claim]:
    table = measures.evaluations(batches["table6"])
    yield Claim("Table 6", "A-FilAda costs less than NA", excess(table, "a-filada", "na"), LESS)
    text = "FilAda saves little (under 5%)"
    yield Claim("Table 6", text, excess(table, "filada", "na"), (-0.05, inf))
    text = "Cost falls as popularity rises"
    yield Claim("Table 6", text, steps(table, "workload.popularity"), LESS)


def judge(claim: Claim) -> dict[str, str]:
    cases = len(measures.interval(claim.samples))
    found = measures.interval(claim.samples, 1 - (1 - stats.CONFIDENCE) / cases)
    low, high = claim.band
    support = int(((found["low"] > low) & (found["high"] < high)).sum())
    against = int(((found["high"] < low) | (found["low"] > high)).sum())
    if support == cases:
        verdict = "holds"
    elif against:
        verdict = "holds in part" if support else "**does not hold**"
    else:
        verdict = "holds where decided" if support else "undecided"
    ends = dict.fromkeys(claim.form.format(end) for end in found["mean"].agg(["min", "max"]))
    return {
        "Source": claim.source,
        "Claim": claim.text,
        "Measured": " to ".join(ends).replace("-", "\N{MINUS SIGN}"),
        "For, against, open": f"{support}, {against}, {cases - support - against}",
        "Verdict": verdict,
    }


def tables(batches: Batches) -> dict[str, pd.DataFrame]:
    groups = {"claims": [*sweeps(batches), *trade_offs(batches)]}
    if "table6" in batches:
        groups["claims-traffic"] = list(traffic(batches))
    return {name: pd.DataFrame(map(judge, claims)) for name, claims in groups.items()}

"""Made-up sweeps of a monitor's threshold, with known false alarms and delays."""

import riffle
from support.made_logs import make_log


def sweep(folder, thresholds, quiet=True, family="mine", kind="changed", seeds=(1, 2)):
    """Runs of 1,000 items in which filters 0 and 1 change at item 500. A threshold is its false
    alarms in a run without a change, and its delays for the two filters."""
    for z, (false_alarms, *delays) in enumerate(thresholds):
        found = [(500 + delay, about) for about, delay in enumerate(delays) if delay is not None]
        runs = [(1, seed, [(at + seed % 2, about) for at, about in found]) for seed in seeds]
        runs += [(0, 99, [(item, 0) for item in range(false_alarms)])] * quiet
        for changed, seed, alarms in runs:
            monitors = f"strategy.monitors = [{{plugin = 'watch', z = {z}}}]"
            make_log(
                folder / f"{family}-{z}-{changed}-{seed}.h5",
                [1] * 1000,
                strategy=family,
                seed=seed,
                config=f"workload.changed = {changed}\n{monitors}",
                changes=[(500, 0, 0), (500, 1, 0)] * changed,
                decisions=[(at, kind, about if kind == "changed" else -1) for at, about in alarms],
            )
    return riffle.open_runs(folder)

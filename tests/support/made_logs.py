"""Small logs written row by row, so that their measures can be worked out on paper."""

import h5py
import numpy as np

PLUGINS = [
    ("source", "workload"),
    ("greedy", "orderer"),
    ("watch", "monitor"),
    ("learn", "updater"),
]
ORDERER, MONITOR, UPDATER = 1, 2, 3


def put(log, name, /, **columns):
    group = log.require_group(name)
    for column, values in columns.items():
        group[column] = values
    group.attrs["committed_rows"] = len(values)


def by_column(rows, **types):
    return {
        name: np.array([row[place] for row in rows], kind)
        for place, (name, kind) in enumerate(types.items())
    }


def make_log(
    path,
    costs=(1.0,) * 10,
    *,
    strategy="mine",
    seed=1,
    config="",
    window=5,
    varying=None,
    changes=None,
    decisions=(),
    probes=(),
    full=True,
    **attributes,
):
    """changes: (item, filter, duration). decisions: (item, kind, filter).
    probes: (item, plugin, cost), which count within `costs`."""
    costs = np.array(costs, float)
    starts = np.arange(0, len(costs), window)
    probed = np.zeros((len(PLUGINS), len(costs)))
    for item, plugin, cost in probes:
        probed[plugin, item] += cost
    answering = costs - probed.sum(axis=0)
    with h5py.File(path, "w") as log:
        log.attrs.update(
            format="riffle-log",
            format_version=1,
            status="complete",
            committed_items=len(costs),
            strategy=strategy,
            seed=seed,
            oracle=int(strategy == "gt"),
            config=f"seed = {seed}\n{config}",
        )
        log.attrs.update(attributes)
        labels, roles = map(list, zip(*PLUGINS, strict=True))
        put(log, "plugins", label=labels, role=roles, name=labels, hash=labels, shadow=[0] * 4)
        put(log, "filters", name=["a", "b", "c"])
        put(log, "queries", name=["q"])
        stops = np.minimum(starts + window, len(costs))
        wide = np.ones((len(starts), 3))
        put(
            log,
            "windows",
            start=starts,
            stop=stops,
            cost=np.add.reduceat(costs, starts),
            answer_cost=np.add.reduceat(answering, starts),
            probe_cost=np.add.reduceat(probed.sum(axis=0), starts),
            orderer_probe_cost=np.add.reduceat(probed[ORDERER], starts),
            calibration_cost=0.0 * starts,
            evaluations=stops - starts,
            selectivity=wide / 2,
            observations=wide,
            passes=wide,
        )
        made = by_column(decisions, item=int, kind="S32", filter=int)
        put(log, "decisions", **made, plugin=np.full(len(decisions), MONITOR))
        if full:
            put(log, "items", cost=costs)
            rows = [(item, 0, 0, ORDERER, cost) for item, cost in enumerate(answering)]
            rows += [(item, 1, 1, plugin, cost) for item, plugin, cost in probes]
            types = {"item": int, "filter": int, "purpose": int, "plugin": int, "cost": float}
            put(log, "evaluations", **by_column(sorted(rows), **types))
        if varying:
            put(log, "truth/varying", item=[varying[0]], stop=[varying[1]])
        if changes is not None:
            put(log, "truth/changes", **by_column(changes, item=int, filter=int, duration=int))
    return path

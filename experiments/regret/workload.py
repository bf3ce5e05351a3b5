"""A workload made up of arrays, and what a strategy pays on it. It is replayed as a trace."""

import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import riffle
from numpy.typing import NDArray

FALSE, TRUE, ERROR = 0, 1, 2
FROM_DEFAULT, FROM_WORKLOAD = 0, 1

Floats = NDArray[np.float64]
Outcomes = NDArray[np.uint8]
Experiment = dict[str, Any]


@dataclass
class Workload:
    """The arrays have a row for each item, and a column for each filter or feature."""

    outcomes: Outcomes
    costs: Floats
    queries: list[Any]  # as in an experiment, over the filters f0, f1, ...
    stated: bool = True  # whether strategies are told the first item's costs, which then hold
    told: Floats | None = None  # the starting selectivities
    guards: list[tuple[int, int]] = field(default_factory=list)  # a filter, and its guard
    needs: list[tuple[int, int]] = field(default_factory=list)  # a filter, and its feature
    feature_costs: Floats = field(default_factory=lambda: np.zeros((1, 0)))
    settings: Experiment = field(default_factory=dict)
    traits: list[str] = field(default_factory=list)

    def experiment(self, trace: Path) -> Experiment:
        """Writes the trace that the experiment reads."""
        with h5py.File(trace, "w") as file:
            self._write(file)
        return self.settings | {
            "log": "windows",
            "workload": {"plugin": "trace", "path": trace.absolute()},
            "queries": {f"q{index}": query for index, query in enumerate(self.queries)},
        }

    def _write(self, file: Any) -> None:
        def table(name: str, /, **columns: Any) -> None:
            group = file.create_group(name)
            for key, values in columns.items():
                group[key] = values
                group.attrs["committed_rows"] = len(values)

        def chargeable(kind: str, outcomes: Outcomes, costs: Floats, **more: Any) -> None:
            names = np.array(
                [f"{'f' if kind == 'filter' else 'm'}{index}" for index in range(costs.shape[1])],
                dtype=h5py.string_dtype(),
            )
            stated = costs[0] if self.stated else np.full(len(names), np.nan)
            table(f"{kind}s", name=names, cost=stated, **more)
            paid = {} if self.stated else {"cost": np.broadcast_to(costs, outcomes.shape)}
            table(f"{kind}_outcomes", outcome=outcomes, **paid)

        items, filters = self.outcomes.shape
        file.attrs.update(
            format="riffle-trace", format_version=1, status="complete", committed_items=items
        )
        chargeable(
            "filter",
            self.outcomes,
            self.costs,
            selectivity=np.full(filters, 0.5) if self.told is None else self.told,
            selectivity_source=np.full(
                filters, FROM_DEFAULT if self.told is None else FROM_WORKLOAD
            ),
        )
        blank = np.zeros((items, self.feature_costs.shape[1]), np.uint8)
        chargeable("feature", blank + TRUE, self.feature_costs)
        table("feature_values", type=blank, integer=blank, real=blank, text_stop=blank)
        table("feature_text", byte=np.zeros(0, np.uint8))
        guards, needs = (np.array(pairs, int).reshape(-1, 2) for pairs in (self.guards, self.needs))
        table("guards", filter=guards[:, 0], guard=guards[:, 1])
        table("needs", filter=needs[:, 0], feature=needs[:, 1])
        nothing = np.array([], dtype=h5py.string_dtype())
        table("columns", name=nothing, type=np.zeros(0, np.uint8))
        table("queries", name=nothing)
        table("edges", query=np.zeros(0, int), filter=np.zeros(0, int))


def names(filters: Any) -> list[str]:
    return [f"f{index}" for index in filters]


def bill(experiment: Experiment, strategy: str, log: Path) -> float:
    with warnings.catch_warnings(action="ignore"):  # The errors are meant.
        riffle.run(experiment, log, strategy=strategy, force=True)
    with h5py.File(log) as file:
        return float(file["windows/cost"][:].sum())

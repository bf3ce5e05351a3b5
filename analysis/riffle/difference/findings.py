"""What `diff` found, as data."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from riffle.difference.parting import Parting
from riffle.log import Log


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """Costs are means for an item of the whole stream. Each split has the columns `a`, `b` and
    `gap`, which add up to `cost_a`, `cost_b` and `gap`. What needs a full log is None without."""

    a: Log
    b: Log
    cost_a: float
    cost_b: float
    by_filter: pd.DataFrame | None  # the largest part first; with `evaluations_a` and `_b`
    by_purpose: pd.DataFrame
    by_stretch: pd.DataFrame  # with `start`, `stop` and `stage`
    parting: Parting | None  # None if they never part
    parting_of_picks: Parting | None  # the same, without probes and calibration
    worst_item: tuple[int, float, float] | None  # where the dearer run lost most; A's and B's cost
    notes: list[str]

    @property
    def gap(self) -> float:
        """B's mean cost less A's."""
        return self.cost_b - self.cost_a

    @property
    def facts(self) -> dict[str, Any]:
        """What --json prints."""
        worst = self.worst_item
        return {
            "gap": self.gap,
            "a": {"log": str(self.a.path), "strategy": self.a.strategy, "cost": self.cost_a},
            "b": {"log": str(self.b.path), "strategy": self.b.strategy, "cost": self.cost_b},
            "items": self.a.items,
            "by_filter": None if self.by_filter is None else self.by_filter["gap"].to_dict(),
            "by_purpose": self.by_purpose["gap"].to_dict(),
            "by_stretch": self.by_stretch.to_dict("records"),
            "parting": self.parting and asdict(self.parting),
            "parting_of_picks": self.parting_of_picks and asdict(self.parting_of_picks),
            "worst_item": worst and dict(zip(("item", "a", "b"), worst, strict=True)),
            "notes": self.notes,
        }

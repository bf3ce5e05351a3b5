"""What the figures of many runs share: a panel for each setting, and the look of error bars."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from riffle import axes
from riffle.plots.style import plain

MOST_PANELS = 6
BARS: dict[str, Any] = {"capsize": 2, "elinewidth": 0.7, "capthick": 0.7}


def by_setting(
    table: pd.DataFrame, by: Sequence[str], longest: int = 56
) -> list[tuple[str, pd.DataFrame]]:
    if not by:
        return [("", table)]
    return [
        (plain(axes.describe(dict(zip(by, values, strict=True))), longest), part)  # type: ignore[arg-type]
        for values, part in table.groupby(list(by), sort=False)
    ]

"""The restricted delay of signals that know nothing about the changes.

A signal that follows the one before it by `gap` items is the next signal for that many places of a
change. A change counts `limit` items if it is missed, so over those places the signal saves
limit + (limit - 1) + ..., in min(gap, limit) terms. Chance therefore depends on the gaps alone.
"""

from typing import Any

import numpy as np

from riffle.hdf5 import Array

EVERY_FILTER = -1


def rotated_delays(
    items: Array, filters: Array, changed: Array, limits: Array, length: int
) -> Array:
    """Each change's restricted delay, as the exact mean over all the rotations of the signals
    around a stream of `length` items. A change is to the filter `changed`, and its limit lies
    within the stream."""
    if len(items) == 0 or len(changed) == 0:
        return limits.astype(float)
    general = np.sort(items[filters == EVERY_FILTER])
    shared = np.diff(general, append=general[:1] + length)
    saved = _saved(np.zeros_like(shared), shared, np.zeros_like(changed), limits)

    named = filters != EVERY_FILTER
    order = np.lexsort((items[named], filters[named]))
    item, about = items[named][order], filters[named][order]
    last = np.searchsorted(about, about, "right") - 1
    opens = np.diff(about, prepend=EVERY_FILTER) != 0
    behind = item - np.where(opens, item[last] - length, np.roll(item, 1))
    if len(general):
        # A signal about one filter cuts a gap between general ones in two, for that filter alone.
        ring = np.concatenate([general[-1:] - length, general, general[:1] + length])
        after = np.searchsorted(ring, item, "right")
        behind, ahead = np.minimum(behind, item - ring[after - 1]), ring[after] - item
        saved += _saved(about, ahead, changed, limits)
        saved -= _saved(about, behind + ahead, changed, limits)
    saved += _saved(about, behind, changed, limits)
    delays: Array = limits - saved / length
    return delays


def _saved(owners: Array, gaps: Array, changed: Array, limits: Array) -> Array:
    """For each change, what the gaps that its filter owns save, summed over its places."""
    span = int(limits.max()) + 1
    keys = np.sort(owners.astype(np.int64) * span + np.minimum(gaps, span - 1))
    gaps, base = keys % span, changed.astype(np.int64) * span
    first, long, stop = (np.searchsorted(keys, base + gap) for gap in (0, limits, span))
    lengths, triangles = (np.append(0, np.cumsum(x)) for x in (gaps, gaps * (gaps - 1) / 2))
    short = limits * (lengths[long] - lengths[first]) - (triangles[long] - triangles[first])
    saved: Array = short + (stop - long) * (limits * (limits + 1) / 2)
    return saved


def clock_miss_rate(rate: Any, limit: Any) -> Array:
    """The share of the changes that the clock of `clock_delay` misses."""
    missed: Array = np.maximum(0, 1 - (limit + 1) * np.asarray(rate, float) / 1000)
    return missed


def clock_delay(rate: Any, limit: Any) -> Array:
    """The restricted delay of a clock that signals `all-changed` `rate` times in 1,000 items, as
    the mean over its phases."""
    share, limit = np.minimum(np.asarray(rate, float) / 1000, 1), np.asarray(limit, float)
    with np.errstate(divide="ignore"):
        terms = np.minimum(1 / share, limit)
    delay: Array = limit - share * terms * (limit - (terms - 1) / 2)
    return delay

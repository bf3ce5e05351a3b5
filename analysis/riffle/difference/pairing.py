"""Whether two runs saw the same items, with the same filters and queries at the same prices."""

from collections.abc import Iterator

from riffle import axes, origins
from riffle.difference.rows import trusting
from riffle.errors import InputError
from riffle.hdf5 import text
from riffle.log import Log
from riffle.positives import origin_of

# A filter's starting selectivity is left out: it is only the strategy's first guess.
PROBLEM = {
    "filters": ["name", "cost"],
    "features": ["name", "cost"],
    "queries": ["name"],
    "edges": ["query", "filter"],
    "guards": ["filter", "guard"],
    "needs": ["filter", "feature"],
}


def _other_tables(a: Log, b: Log) -> Iterator[str]:
    for table, columns in PROBLEM.items():
        of_a, of_b = (log.table(table, columns) for log in (a, b))
        if len(of_a) != len(of_b):
            yield f"it has {len(of_b):,} {table}, not {len(of_a):,}"
        elif not of_a.equals(of_b):
            unequal = (of_a != of_b) & (of_a.notna() | of_b.notna())
            row = int(unequal.any(axis=1).argmax())
            in_a, in_b = (
                " and ".join(f"{name} {text(of[name][row])}" for name in columns)
                for of in (of_a, of_b)
            )
            yield f"row {row} of its /{table} has {in_b}, not {in_a}"


def _other_formulas(a: Log, b: Log) -> Iterator[str]:
    names = a.table("queries", ["name"])["name"]
    for name, in_a, in_b in zip(names, a.queries, b.queries, strict=False):
        if in_a != in_b:
            yield f'its query "{text(name)}" has another formula or span'


def _other_cost_columns(a: Log, b: Log) -> Iterator[str]:
    of_a, of_b = (
        axes.flatten({key: log.config.get(key, {}) for key in ("filters", "features")})
        for log in (a, b)
    )
    for key in of_a | of_b:
        if key.endswith(".cost.column") and of_a.get(key) != of_b.get(key):
            yield f"its {key} is {of_b.get(key, axes.UNSET)}, not {of_a.get(key, axes.UNSET)}"


def _origin(log: Log) -> origins.Origin:
    with trusting(log):
        return origin_of(log)


def _length(log: Log) -> str:
    return f"{log.items:,}" + ("" if log.complete else f" ({log.status})")


def differences(a: Log, b: Log) -> Iterator[str]:
    """How B is unlike A, with causes before their effects."""
    if cause := origins.difference(_origin(b), _origin(a)):
        yield cause
    yield from _other_tables(a, b)
    yield from _other_formulas(a, b)
    yield from _other_cost_columns(a, b)
    if a.items != b.items:
        yield f"its items number {_length(b)}, not {_length(a)}"
    # A log gets its unit when it is closed.
    if a.cost_unit != b.cost_unit and "running" not in (a.status, b.status):
        yield f"its costs are {'' if b.cost_unit else 'not '}in seconds, unlike the other's"


def is_unhashed(log: Log) -> bool:
    """Whether it read items, as from a pipe, that no hash vouches for."""
    path = log.config["workload"].get("path")
    inputs = [entry["path"] for entry in log.provenance.get("inputs", [])]
    return isinstance(path, str) and not any(known.startswith(path) for known in inputs)


def refusal(a: Log, b: Log, cause: str) -> InputError:
    return InputError(
        f"{b.path} is not paired with {a.path}: {cause}. Their costs compare only on the same "
        "items, filters and queries; run both strategies on one experiment and seed"
    )

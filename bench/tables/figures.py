"""What the tables compute from a row of results."""

from .grid import Figure
from .results import Row


def member(name: str, scale: float = 1) -> Figure:
    return lambda row: row[name] * scale


def micro(name: str = "seconds") -> Figure:
    return member(name, 1e6)


def share(row: Row) -> float:
    return float(row["limit_seconds"] / row["seconds"])


def times_the_limit(row: Row) -> float:
    return 1 / share(row)


def one_shot_share(row: Row) -> float:
    return float(row["limit_seconds"] / row["one_shot_seconds"])


def _best_baseline(row: Row, names: tuple[str, ...]) -> float:
    times = [time for name, time in row["baselines"].items() if not names or name in names]
    if not times:
        raise KeyError(names)
    return float(min(times))


def gain(*names: str) -> Figure:
    """Times as fast as the best of these baselines, or of all."""
    return lambda row: _best_baseline(row, names) / row["seconds"]


def baseline_share(*names: str) -> Figure:
    return lambda row: row["limit_seconds"] / _best_baseline(row, names)


def peer_share(name: str) -> Figure:
    return lambda row: row.get("peer_limit_seconds", row["limit_seconds"]) / row["peers"][name]


def peer_micro(name: str) -> Figure:
    return lambda row: 1e6 * row["peers"][name]


def gcells(row: Row) -> float:
    return float(1e-9 * row["cells"] / row["seconds"])


def baseline_gcells(name: str) -> Figure:
    return lambda row: 1e-9 * row["cells"] / row["baselines"][name]


def limit_gigabytes(trips: int) -> Figure:
    """GB/s of the limit, where each byte counts so many times."""
    return lambda row: trips * 1e-9 * row["bytes"] / row["limit_seconds"]

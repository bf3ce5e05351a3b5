"""Features of readings.csv."""


def flow(speed: int, count: int) -> int:
    return speed * count


def lanes(road: str) -> int:
    return {"ring": 3, "north": 2, "south": 1}[road]  # any other road is an error

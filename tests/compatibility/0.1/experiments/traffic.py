"""Features of readings.csv."""


def flow(speed: int, count: int) -> int:
    return speed * count


def lanes(road: str) -> int | str:
    return {"ring": 3, "north": 2, "south": 1}.get(road, road)  # a text is an error in its tests

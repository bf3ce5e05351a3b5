"""Writes the tables that the experiments read. Python promises that random() never changes."""

from random import Random


def readings():
    """Speeds fall at item 1000, and counts rise at item 2000. Some cells are empty or no number."""
    draw = Random(1).random
    yield "at,speed,count,rain,road,ms,note"
    for item in range(3000):
        speed = int(100 * draw() * (1 if item < 1000 else 0.45))
        count = int(10 * draw()) + (0 if item < 2000 else 6)
        rain = "" if draw() < 0.03 else int(5 * draw()) + (speed < 30)
        road = ["ring", "north", "south", "unknown"][int(3.1 * draw())]
        note = " ".join(["slow" if speed < 40 else "free"] * (1 + int(4 * draw())))
        yield f"{item * 7},{speed},{count},{rain},{road},{1 + item % 5},{note}"


def texts():
    """A text's words hint at its label."""
    draw = Random(2).random
    yield "text,label"
    for _ in range(5000):
        label = int(draw() < 0.4)
        words = [
            f"w{int(40 * draw()) + 25 * label if draw() < 0.4 else 100 + int(200 * draw())}"
            for _ in range(3 + int(12 * draw()))
        ]
        yield f"{' '.join(words)},{label}"


def write(folder):
    for table in (readings, texts):
        (folder / f"{table.__name__}.csv").write_text("\n".join(table()) + "\n")

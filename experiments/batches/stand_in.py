"""In place of a model for each of Reuters' labels: it sleeps, and then looks the story up.
A label's functions are LABEL, for one text, and LABEL_of_each."""

import csv
import gzip
import os
import time
from collections.abc import Callable
from pathlib import Path

import meter

CALL_SECONDS = 0.004
ITEM_SECONDS = 0.00025
STORIES = Path(os.environ["RIFFLE_DATA"], "text/reuters.csv.gz")


def _read() -> dict[str, set[str]]:
    with gzip.open(STORIES, "rt", encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return {row["text"].strip(): {name for name in row if row[name] == "1"} for row in rows}


LABELS_OF = _read()
LABELS = sorted(set().union(*LABELS_OF.values()))


def load() -> None:
    meter.start()


def _functions(label: str) -> dict[str, Callable[..., object]]:
    def of_each(text: list[str]) -> list[bool]:
        with meter.call(len(text)):
            time.sleep(CALL_SECONDS + ITEM_SECONDS * len(text))
            return [label in LABELS_OF[story.strip()] for story in text]

    def of_one(text: str) -> bool:
        return of_each([text])[0]

    return {label: of_one, f"{label}_of_each": of_each}


for _label in LABELS:
    globals().update(_functions(_label))

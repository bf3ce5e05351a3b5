"""The models of experiments/text, each with the processor time that it took on a text. Unlike
time on the clock, that does not depend on what else the machine is doing."""

import functools
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parent.parent / "text"))
models = import_module("models")


@functools.lru_cache(maxsize=2)
def timed(function: str, text: str) -> tuple[Any, float]:
    start = time.process_time()
    return getattr(models, function)(text), time.process_time() - start


def load_sentiment() -> None:
    models.sentiment_model()


def load_entities() -> None:
    models.entity_model()


def positivity(text: str) -> float:
    return float(timed("positivity", text)[0])


def positivity_seconds(text: str) -> float:
    return timed("positivity", text)[1]


def entities(text: str) -> set[str]:
    return set(timed("entities", text)[0])


def entities_seconds(text: str) -> float:
    return timed("entities", text)[1]

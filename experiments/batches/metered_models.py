"""The models of experiments/text, under the meter."""

import sys
from importlib import import_module
from pathlib import Path

import meter

sys.path.append(str(Path(__file__).resolve().parent.parent / "text"))
models = import_module("models")


def load() -> None:
    models.sentiment_model()
    models.entity_model()
    meter.start()


def positivity(text: str) -> float:
    with meter.call(1):
        return float(models.positivity(text))


def entities(text: str) -> set[str]:
    with meter.call(1):
        return set(models.entities(text))


def positivity_of_each(text: list[str]) -> list[float]:
    with meter.call(len(text)):
        return list(models.positivity_of_each(text))


def entities_of_each(text: list[str]) -> list[set[str]]:
    with meter.call(len(text)):
        return list(models.entities_of_each(text))

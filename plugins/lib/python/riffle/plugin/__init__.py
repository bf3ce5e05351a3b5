"""Orderers, monitors, updaters, shedders and gates in Python. See docs/python.md.

The hooks and the names are those of the C++ SDK. Inside `riffle` this needs no installation.
"""

from riffle.errors import BadInput
from riffle.plugin._parameters import param, required
from riffle.plugin._records import (
    Account,
    Answer,
    Column,
    Evaluation,
    Group,
    Leaf,
    Outcome,
    Purpose,
    SelectivitySource,
    Signal,
    SignalKind,
)
from riffle.plugin._roles import Gate, Monitor, Orderer, Shedder, Updater
from riffle.plugin._run import Field, Run, Table
from riffle.plugin._window import Window

__all__ = [
    "Account",
    "Answer",
    "BadInput",
    "Column",
    "Evaluation",
    "Field",
    "Gate",
    "Group",
    "Leaf",
    "Monitor",
    "Orderer",
    "Outcome",
    "Purpose",
    "Run",
    "SelectivitySource",
    "Shedder",
    "Signal",
    "SignalKind",
    "Table",
    "Updater",
    "Window",
    "param",
    "required",
]

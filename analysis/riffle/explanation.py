"""`riffle explain` as a call. The program does the work: Python takes too long to start."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any

import pandas as pd

from riffle.errors import InputError, RunError
from riffle.launch import BAD_INPUT, find_program
from riffle.log import Log, StrPath


@dataclass(frozen=True, repr=False)
class Explanation:
    """One item's story. It prints as the command's text, and `facts` is the command's JSON."""

    text: str
    facts: dict[str, Any]

    def __repr__(self) -> str:
        return self.text

    @property
    def evaluations(self) -> pd.DataFrame:
        return pd.DataFrame(self.facts["evaluations"])

    @property
    def decisions(self) -> pd.DataFrame:
        return pd.DataFrame(self.facts["decisions"])


def _printed(*words: StrPath) -> str:
    program = find_program()
    try:
        done = subprocess.run(
            [program, "explain", *words], capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        message = f"cannot start {program}: {error.strerror}; set RIFFLE_PROGRAM to the program"
        raise RunError(message) from None
    if done.returncode != 0:
        said = done.stderr.strip().removeprefix("riffle: ")
        kind = InputError if done.returncode == BAD_INPUT else RunError
        raise kind(said or f"the program ended with status {done.returncode}")
    return done.stdout.rstrip("\n")


def explain(log: StrPath | Log, item: int) -> Explanation:
    """What was done for this item, and how much of it was wasted."""
    words = f"--item={item}", "--", log.path if isinstance(log, Log) else log
    return Explanation(_printed(*words), json.loads(_printed("--json", *words)))

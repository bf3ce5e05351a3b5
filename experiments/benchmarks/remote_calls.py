"""Shows what 32 concurrent calls gain over one, against a local server that takes 50 ms.

It measures wall time, so it needs two idle cores.
"""

import argparse
import asyncio
import contextlib
import heapq
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from experiments.pages import fill_in, markdown

SECONDS_A_CALL = 0.05
CONCURRENT = 32
LEAST_SPEEDUP = 25
MOST_CALLS = 1.03
SELECTIVITIES = {"a": 0.7, "b": 0.5, "c": 0.4, "d": 0.3, "e": 0.2, "f": 0.1}
QUERIES = ["abe", "ace", "bde", "af", "bcf", "adf"]


@dataclass(frozen=True)
class Setup:
    concurrent: int
    in_flight: int
    slots: int  # calls that the server works on at once; the others wait


ONE_AT_A_TIME = Setup(concurrent=1, in_flight=1, slots=CONCURRENT)
# `concurrent` holds for each filter, so it is the server that keeps this to 32 calls in all.
TARGETED = Setup(CONCURRENT, in_flight=128, slots=CONCURRENT)
SETUPS = [
    ONE_AT_A_TIME,
    Setup(CONCURRENT, in_flight=CONCURRENT, slots=CONCURRENT),
    TARGETED,
    Setup(CONCURRENT, in_flight=128, slots=128),
]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    calls: int
    answers: bytes


def experiment(url: str, setup: Setup) -> str:
    lines = ['strategy = "riffle"', f"in_flight = {setup.in_flight}"]
    lines.append('workload = { plugin = "table", path = "items.csv" }')
    lines += [
        f'filters.{name} = {{ llm = "{name} {{text}}", url = "{url}", model = "stand-in", '
        f"cost = 1.0, calls = {{ concurrent = {setup.concurrent} }} }}"
        for name in SELECTIVITIES
    ]
    lines += [f"queries.{query} = {list(query)}" for query in QUERIES]
    return "\n".join(lines)


class StandIn:
    """A chat server with no more HTTP than it needs, since it shares the cores with the program."""

    def __init__(self, slots: int) -> None:
        self.calls = 0
        self.free_at = [0.0] * slots  # a heap

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                (length,) = re.findall(rb"Content-Length: (\d+)", head)
                request = json.loads(await reader.readexactly(int(length)))
                reply = await self.reply_to(request["messages"][-1]["content"])
                body = json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    async def reply_to(self, question: str) -> str:
        self.calls += 1
        now = time.monotonic()
        due = max(now, self.free_at[0]) + SECONDS_A_CALL
        heapq.heapreplace(self.free_at, due)
        await asyncio.sleep(due - now)
        selectivity = SELECTIVITIES[question.split(maxsplit=1)[0]]
        return "yes" if random.Random(question).random() < selectivity else "no"


async def measure(program: Path, folder: Path, setup: Setup) -> Measurement:
    model = StandIn(setup.slots)
    async with await asyncio.start_server(model.serve, "127.0.0.1", 0, backlog=512) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        (folder / "remote.toml").write_text(experiment(url, setup))
        command = [str(program), "run", "remote.toml", "--force", "--answers", "-"]
        began = time.perf_counter()
        done = await asyncio.to_thread(subprocess.run, command, cwd=folder, capture_output=True)
        seconds = time.perf_counter() - began
    if done.returncode != 0:
        sys.exit(done.stderr.decode())
    return Measurement(seconds, model.calls, done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("page", type=Path, help="the page whose tables are rewritten")
    parser.add_argument("--items", type=int, default=2000)
    options = parser.parse_args()
    program = options.program.resolve()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts = "".join(f"item-{item}\n" for item in range(options.items))
        (folder / "items.csv").write_text("text\n" + texts)
        runs = {setup: asyncio.run(measure(program, folder, setup)) for setup in SETUPS}
    if len({run.answers for run in runs.values()}) > 1:
        sys.exit("The runs' answers differ.")

    one = runs[ONE_AT_A_TIME]
    measured = pd.DataFrame(
        {
            "`concurrent`": setup.concurrent,
            "`in_flight`": setup.in_flight,
            "server's slots": setup.slots,
            "items": options.items,
            "wall s": run.seconds,
            "calls": run.calls,
            "throughput, to the first row": one.seconds / run.seconds,
            "calls, to the first row": run.calls / one.calls,
        }
        for setup, run in runs.items()
    )
    many = runs[TARGETED]
    targets = pd.DataFrame(
        {
            "target": [
                f"At least {LEAST_SPEEDUP} times the throughput",
                f"At most {MOST_CALLS} times the calls",
            ],
            "met": [
                one.seconds >= LEAST_SPEEDUP * many.seconds,
                many.calls <= MOST_CALLS * one.calls,
            ],
        }
    )
    for mark, table in (("remote-calls", measured), ("targets", targets)):
        print(markdown(table))
        fill_in(options.page, mark, table)


if __name__ == "__main__":
    main()

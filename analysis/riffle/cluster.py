"""The Dask client behind `riffle batch --scheduler ADDRESS`.

Each line of standard input is a job, as a JSON string. A worker hands it to the given command, and
the job is answered on standard output with `answer = [INDEX, ERROR, PRINTED]`. This file travels as
source, so workers need Dask and the program, but neither this package nor the same Python.
"""

import argparse
import functools
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BAD_INPUT = 2
TRY_AGAIN = 75
RETRIES = 3
CONNECT_SECONDS = 10
WATCH_SECONDS = 0.2


def is_cancelled() -> bool:
    """Dask cannot stop a task that has begun, so the task must notice by itself."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


def _surroundings() -> dict[str, str]:
    """What a local run would inherit that decides which files its Python code finds."""
    found = {name: os.environ.get(name, "") for name in ("RIFFLE_PYTHON_ENV", "PYTHONPATH")}
    if chosen := found["RIFFLE_PYTHON_ENV"]:
        found["RIFFLE_PYTHON_ENV"] = str(Path(chosen).expanduser().absolute())
    return {name: value for name, value in found.items() if value} | {"PWD": str(Path.cwd())}


def run_job(
    job: str, command: list[str], surroundings: dict[str, str] | None = None
) -> tuple[str, str]:
    """On a worker: the run's error, which is empty if it finished, and what it printed."""
    environment = {**os.environ, **(surroundings or {})}
    if not (surroundings and Path(surroundings["PWD"]).is_dir()):  # It need not be shared.
        environment["PWD"] = str(Path.cwd())
    if (own := os.environ.get("PYTHONPATH")) and own != environment["PYTHONPATH"]:
        environment["PYTHONPATH"] += os.pathsep + own
    with tempfile.TemporaryFile() as source:
        source.write(job.encode())
        source.seek(0)
        child = subprocess.Popen(
            command,
            cwd=environment["PWD"],
            env=environment,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
    while True:
        try:
            error, printed = child.communicate(timeout=WATCH_SECONDS)
            break
        except subprocess.TimeoutExpired:
            if is_cancelled():
                child.terminate()
    if child.returncode != 0 and (child.returncode == TRY_AGAIN or not error):
        raise RuntimeError(error or f"{command[0]} ended with status {child.returncode}: {printed}")
    return error, printed


def answer(index: int, error: str, printed: str) -> None:
    # This is TOML too, once the one control character that JSON leaves bare is escaped.
    fields = json.dumps([index, error, printed], ensure_ascii=False).replace("\x7f", "\\u007f")
    sys.stdout.buffer.write(f"answer = {fields}\n".encode(errors="replace"))
    sys.stdout.buffer.flush()


def run_jobs(client: Any, jobs: list[str], command: list[str]) -> None:
    from distributed import as_completed

    # Dask would send a function as bytecode, which crashes any other version of Python.
    source = Path(__file__).read_text(encoding="utf-8")
    call = f"exec({source!r}, globals()) or run_job(job, {command!r}, {_surroundings()!r})"
    task, names = functools.partial(eval, call), [{"job": job} for job in jobs]
    futures = client.map(task, names, key="riffle", pure=False, retries=RETRIES)
    indices = {future.key: index for index, future in enumerate(futures)}
    for future in as_completed(futures):  # type: ignore[no-untyped-call]
        if future.status == "error":
            answer(indices[future.key], f"the cluster could not run it: {future.exception()}", "")
        elif future.status == "cancelled":
            sys.exit("the scheduler was lost; repeat the command to do the rest")
        else:
            answer(indices[future.key], *future.result())
        future.release()  # Dask does a held task again when the worker with its result leaves.


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    jobs = [json.loads(line) for line in sys.stdin.buffer]
    # Leaving by an exception closes the client, and that cancels its jobs.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    try:
        from distributed import Client

        client = Client(arguments.address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except ImportError:
        fault = f"{sys.executable} lacks Dask; install `distributed`, or set RIFFLE_PYTHON"
    except (OSError, ValueError) as error:
        fault = f"no Dask scheduler answers at {arguments.address} ({error}); check the address"
    except TypeError as error:  # The scheduler does not know an argument of the client's.
        fault = (
            f"the scheduler at {arguments.address} has another version of Dask ({error}); set "
            "RIFFLE_PYTHON to the cluster's own Python"
        )
    else:
        with client:
            run_jobs(client, jobs, arguments.command)
        return 0
    print(fault, file=sys.stderr)
    return BAD_INPUT


if __name__ == "__main__":
    sys.exit(main())

"""Runs reviews.toml against `transformers serve`, which it starts on 127.0.0.1 and then stops."""

import argparse
import contextlib
import socket
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

EXPERIMENT = Path(__file__).with_name("reviews.toml")
HOST = "127.0.0.1"
SECONDS_TO_START = 900  # The first start downloads the model.


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextlib.contextmanager
def serving(model: str, log: Path) -> Iterator[str]:
    """Gives the server's address. The server listens only once its model is loaded."""
    port = free_port()
    command = ["transformers", "serve", model, "--host", HOST, "--port", str(port)]
    command += ["--device", "cpu", "--dtype", "float32"]
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + SECONDS_TO_START
        while not is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The server did not start; see {log}.")
            time.sleep(0.2)
        yield f"http://{HOST}:{port}/v1"
    finally:
        server.terminate()
        try:
            server.wait(timeout=30)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("results", type=Path, help="a folder for the run's log and the server's")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)

    filters = tomllib.loads(EXPERIMENT.read_text(encoding="utf-8"))["filters"]
    models = {name: entry["model"] for name, entry in filters.items() if "llm" in entry}
    (model,) = set(models.values())
    print(f"Starting a server for {model}", flush=True)
    with serving(model, options.results / "server.log") as url:
        command = [options.program, "run", EXPERIMENT, "--answers", "-", "--force"]
        command += ["-o", options.results / "reviews.h5"]
        command += [f"--set=filters.{name}.url='{url}'" for name in models]
        return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())

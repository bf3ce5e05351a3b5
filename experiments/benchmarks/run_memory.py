"""Peak memory of a run of 10 million items over that of 1 million, with a full log."""

import os
import sys
import tempfile
from pathlib import Path

# Few filters keep the longer log near 2 GB.
EXPERIMENT = """
strategy = "a-filada"
[workload]
plugin = "synthetic"
filters = 8
queries = 8
popularity = [2, 4]
timing = "periodic"
"""


def peak_mib(riffle: str, items: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        experiment = Path(folder) / "case.toml"
        experiment.write_text(EXPERIMENT)
        command = [
            riffle,
            "run",
            str(experiment),
            "-o",
            f"{folder}/log.h5",
            f"--set=workload.items={items}",
        ]
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        _, status, usage = os.wait4(
            os.posix_spawn(riffle, command, os.environ, file_actions=quiet), 0
        )
    if status != 0:
        sys.exit("the run failed")
    return usage.ru_maxrss / 1024


if __name__ == "__main__":
    short, long = (peak_mib(sys.argv[1], items) for items in (10**6, 10**7))
    print(f"1 million items: {short:.1f} MiB; 10 million: {long:.1f} MiB; ratio {long / short:.3f}")

"""A user's shell, with no environment activated."""

import subprocess

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def shell(script, cwd, path=(), wrapper=(), **variables):
    """Runs the script until its first failure, and returns what it printed."""
    environment = {"PATH": ":".join([*map(str, path), SYSTEM_PATH]), "HOME": str(cwd), **variables}
    done = subprocess.run(
        [*wrapper, "/bin/bash", "-euxo", "pipefail", "-c", script],
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def next_steps(printed):
    """The commands that `riffle new` printed."""
    return "\n".join(line for line in printed.splitlines() if line.startswith("  "))

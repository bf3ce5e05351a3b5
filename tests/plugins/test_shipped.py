"""Every plugin that `riffle plugins` lists passes `riffle check`, with no check left out."""

import json
import subprocess

import pytest
from support.chat_server import ChatServer
from support.paths import BUILD, ROOT

LISTED = json.loads(subprocess.check_output([BUILD / "bin/riffle", "plugins", "--json"]))
READINGS = ROOT / "data/readings.csv"
READINGS_EXPERIMENT = ROOT / "experiments/examples/readings.toml"


def settings(**parameters):
    return [word for key, value in parameters.items() for word in ("--set", f"{key}={value}")]


def trace(cli, _folder):
    cli("record", READINGS_EXPERIMENT, "-o", "trace.h5")
    return settings(path="trace.h5")


def python_filter(_cli, folder):
    (folder / "tests.py").write_text("def long(text):\n    return len(text) > 20\n")
    return settings(python="tests:long")


def llm(_cli, _folder):
    server = ChatServer(lambda request: "yes" if len(request.question) % 2 else "no")
    return settings(llm="Is it high? {value}", url=server.url, model="tiny", token_cost=1)


def video(_cli, folder):
    pattern = ["-f", "lavfi", "-i", "testsrc2=s=64x48:d=4", "-c:v", "ffv1"]
    subprocess.run(["ffmpeg", "-v", "error", *pattern, folder / "clip.mkv"], check=True)
    return settings(paths="clip.mkv", filters=30)


def colour(cli, folder):
    video(cli, folder)
    (folder / "colour.toml").write_text(
        'workload = { plugin = "video", paths = ["clip.mkv"] }\n'
        'filters.red = { colour = "red", cost = 1.0 }\nqueries.red = ["red"]\n'
    )
    return ["--experiment", "colour.toml"]


# What a plugin needs beyond its defaults: options, or a function that makes files and gives them.
# A plugin that needs something and is not here ends with status 2, and so fails the test.
OPTIONS = {
    "workload table": settings(path=READINGS),
    "workload streams": settings(paths=READINGS, time="time", value="speed", quantile=0.5),
    "workload corpus": settings(
        path=ROOT / "examples/templates/messages.csv",
        label="urgent",
        positive="'1'",
        capacity=20,
        train=100,
    ),
    "workload trace": trace,
    "workload redraw": trace,
    "workload video": video,
    "filter colour": colour,
    "filter test": settings(test="value < 0.5"),
    "filter llm": llm,
    "filter python": python_filter,
}


@pytest.mark.parametrize("plugin", [f"{plugin['role']} {plugin['name']}" for plugin in LISTED])
def test_it_passes(cli, tmp_path, plugin):
    role, name = plugin.split()
    options = OPTIONS.get(plugin, [])
    if callable(options):
        options = options(cli, tmp_path)
    printed = cli("check", name, "--role", role, *options).stdout
    assert printed.startswith(f'{role} "{name}"')
    assert printed.endswith(" passed, 0 failed, 0 not run\n")

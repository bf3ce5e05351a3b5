"""Describes what a build tree offers by name. comparison.py says which keys may change."""

import json
import os
import re
import subprocess
import sys
import tomllib
from math import inf, nextafter
from pathlib import Path

# As Boost prints an option, `-o [ --output ] DIR`, and as argparse does, `-o DIR, --output DIR`.
OPTION = re.compile(r"^  (?:(-\w)(?: \[| \S+,|,) )?(--[\w-]+)(?: \])?( \S)?", re.MULTILINE)


def output(*command, **variables):
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python_output(prefix, *arguments):
    return output(sys.executable, "-P", *arguments, PYTHONPATH=str(prefix / "lib/riffle/python"))


def flags(usage):
    found = {}
    for short, long, value in OPTION.findall(usage):
        found[long] = "takes a value" if value else "takes none"
        if short:
            found[short] = long
    return found


def commands(prefix):
    program = prefix / "bin/riffle"
    names = re.findall(r"^  (\w+)  ", output(program, "--help"), re.MULTILINE)
    return {
        "riffle --version": output(program, "--version").split()[0],
        **{f"riffle {name}": flags(output(program, name, "--help")) for name in names},
        **{
            f"python -m {module}": flags(python_output(prefix, "-m", module, "--help"))
            for module in ["riffle.report", "riffle.cluster"]
        },
    }


def parameter(declared):
    described = {key: declared[key] for key in ["type", "shape"]}
    if not declared["required"]:
        described["default"] = declared.get("default")
    if declared["type"] in ("integer", "real"):
        above, below = declared.get("above"), declared.get("below")
        described["lowest"] = declared.get("min") if above is None else nextafter(above, inf)
        described["highest"] = declared.get("max") if below is None else nextafter(below, -inf)
    if "choices" in declared:
        described["includes"] = declared["choices"]
    return described


def plugins(prefix):
    found = {}
    for plugin in json.loads(output(prefix / "bin/riffle", "plugins", "--json")):
        parameters = plugin["parameters"]
        described = found[f"{plugin['role']} {plugin['name']}"] = {
            "oracle": plugin["oracle"],
            "requires": [each["name"] for each in parameters if each["required"]],
            "parameters": {each["name"]: parameter(each) for each in parameters},
        }
        if plugin["role"] == "filter":
            described["main argument"] = parameters[0]["name"]
    return found


def strategies(prefix):
    named = tomllib.loads((prefix / "lib/riffle/plugins/strategies.toml").read_text())
    for strategy in named.values():
        if isinstance(strategy, dict):
            strategy.pop("summary", None)
    return named


def python(prefix, *options):
    return json.loads(python_output(prefix, Path(__file__).with_name("python_names.py"), *options))


def library(prefix):
    """The symbols are Riffle's own: the weak ones are copies of the standard library's."""
    path = prefix / "lib/libriffle.so"
    symbols = output("nm", "--dynamic", "--defined-only", path)
    return {
        "soname": re.findall(r"\(SONAME\).*\[(.*)\]", output("readelf", "--dynamic", path)),
        "symbols": dict.fromkeys(re.findall(r" [TDBR] (\S+)", symbols), "exported"),
    }


AREAS = {area.__name__: area for area in [commands, plugins, strategies, python, library]}

"""`riffle new` makes folders that build, pass their check and race, whatever the compiler."""

import json
import shutil

import pytest
from support.shell import SYSTEM_PATH, next_steps, shell


def strategies_raced(folder):
    cells = json.loads((folder / "results/batch.json").read_text())["cells"]
    assert all((folder / "results" / cell["log"]).is_file() for cell in cells)
    values = [cell["values"]["strategy"] for cell in cells]
    return {value["name"] if isinstance(value, dict) else value for value in values}


def follow(role, steps, folder, **variables):
    """To save time: no optimiser, one seed, a short stream and no report. The tutorial's test
    follows the steps as they are."""
    toolchain = folder / "unoptimised.cmake"
    toolchain.write_text('set(CMAKE_CXX_FLAGS_RELWITHDEBINFO -O0 CACHE STRING "")')
    shorter = "" if role in ("filter", "shedder", "gate") else "--set workload.items=600"
    steps = steps.replace("-o results", f"-o results --set seed=1 {shorter}").rsplit("\n", 1)[0]
    return shell(steps, folder, CMAKE_TOOLCHAIN_FILE=str(toolchain), **variables)


# The monitor is the tutorial's. Each other role has the checkout's compiler, or another one.
@pytest.mark.parametrize(
    ("role", "compiler"),
    [
        ("workload", None),
        ("filter", None),
        ("orderer", "g++"),
        ("updater", "clang++"),
        ("shedder", None),
        ("gate", None),
    ],
)
def test_the_printed_steps_work(cli, tmp_path, role, compiler):
    variables = {"CXX": shutil.which(compiler, path=SYSTEM_PATH)} if compiler else {}
    if None in variables.values():
        pytest.skip(f"the system has no {compiler}")
    printed = follow(role, next_steps(cli("new", role, "my-idea").stdout), tmp_path, **variables)
    assert f'{role} "my-idea"' in printed
    assert "0 failed, 0 not run" in printed
    raced = strategies_raced(tmp_path / "my-idea")
    assert len(raced) > 1
    assert ("my-idea" in raced) == (role not in ("workload", "filter"))
    if compiler:
        commands = (tmp_path / "my-idea/build/compile_commands.json").read_text()
        assert json.loads(commands)[0]["command"].startswith(variables["CXX"])


@pytest.mark.parametrize("role", ["orderer", "monitor", "updater", "shedder", "gate"])
def test_the_printed_steps_work_in_python(cli, tmp_path, role):
    printed = follow(role, next_steps(cli("new", role, "my_idea", "--python").stdout), tmp_path)
    assert f'{role} "my_idea"' in printed
    assert "0 failed, 0 not run" in printed
    assert "my_idea" in strategies_raced(tmp_path / "my_idea")


def test_a_plugin_in_plain_c_passes(cli, root, build, tmp_path):
    compiler = shutil.which("cc", path=SYSTEM_PATH) or shutil.which("cc")
    source = root / "examples/c/cheapest.c"
    flags = "-std=c99 -pedantic -Wall -Werror -shared -fPIC"
    shell(f"'{compiler}' {flags} -I '{build}/include' '{source}' -o cheapest.so", tmp_path)
    assert "cheapest within na" in cli("check", "cheapest.so").stdout


def test_a_baselines_name_is_not_taken_over(cli, tmp_path):
    cli("new", "updater", "na")
    assert 'name = "my-na"' in (tmp_path / "na/experiment.toml").read_text()


def test_nothing_is_written_over(cli, tmp_path):
    cli("new", "monitor", "mine")
    (tmp_path / "mine/mine.cpp").write_text("a day's work")
    assert "mine exists already" in cli("new", "orderer", "mine", status=2).stderr
    assert (tmp_path / "mine/mine.cpp").read_text() == "a day's work"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["moniter", "a"], 'did you mean "monitor"'),
        (["monitor", "../a"], "cannot name a plugin"),
        (["monitor", "a b"], "cannot name a plugin"),
        (["monitor", "2fast"], "cannot name a plugin"),
        (["monitor", ""], "cannot name a plugin"),
        (["filter", "a", "--python"], "plain function"),
    ],
)
def test_bad_usage_writes_nothing(cli, tmp_path, arguments, message):
    assert message in cli("new", *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_build_type_is_as_asked(cli, tmp_path):
    cli("new", "orderer", "mine")

    def flags_after(command, **variables):
        shell(f"{command} CMAKE='{wrapper}'", tmp_path / "mine", **variables)
        (entry,) = json.loads((tmp_path / "mine/build/compile_commands.json").read_text())
        return {"-g", "-O2", "-O3", "-DNDEBUG"} & set(entry["command"].split())

    wrapper = tmp_path / "configure-only"
    wrapper.write_text(
        '#!/bin/sh\n[ "$1" = --build ] || PATH="$RIFFLE_PREFIX/lib/riffle/tools:$PATH" cmake "$@"\n'
    )
    wrapper.chmod(0o755)
    assert flags_after("make") == {"-g", "-O2", "-DNDEBUG"}
    assert flags_after("make CMAKE_BUILD_TYPE=Debug") == {"-g"}
    assert flags_after("make") == {"-g"}
    assert flags_after("make", CMAKE_BUILD_TYPE="Release") == {"-O3", "-DNDEBUG"}
    assert flags_after("make clean all", CMAKE_BUILD_TYPE="Debug") == {"-g"}

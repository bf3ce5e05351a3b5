"""The archive works where it is unpacked, with nothing of the checkout or its environment."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.shell import SYSTEM_PATH, next_steps, shell
from support.studies import write_study

needs_a_toolchain = pytest.mark.skipif(
    not all(shutil.which(tool, path=SYSTEM_PATH) for tool in ("cmake", "c++")),
    reason="the system has no CMake and C++ compiler of its own",
)


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    # The same files as in the .tar.gz, without the time that compressing them takes.
    pack = ["cpack", "--config", build / "CPackConfig.cmake", "-G", "TAR", "-B", folder]
    subprocess.run(pack, check=True)
    shutil.rmtree(folder / "_CPack_Packages")
    (archive,) = folder.glob("riffle-*.tar")
    subprocess.run(["cmake", "-E", "tar", "xf", archive], cwd=folder, check=True)
    archive.unlink()
    yield (folder / archive.stem).rename(folder / "any place")
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def gone(root, build):
    """The folders that an installation must do without."""
    return {Path(folder).resolve() for folder in (root, build, sys.prefix)}


@pytest.fixture
def elsewhere(prefix, gone, tmp_path):
    """A shell that has the installed program, and to which those folders look empty."""
    deepest_first = [shlex.quote(str(folder)) for folder in sorted(gone, reverse=True)]
    hide = "".join(f"mount -t tmpfs none {folder} && " for folder in deepest_first)
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide + 'exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*wrapper, "true"], check=False).returncode:
        pytest.skip("this system gives no private mount namespace in which to hide the checkout")
    are_empty = "".join(f'test -z "$(ls -A {folder})"\n' for folder in deepest_first)
    return lambda script: shell(are_empty + script, tmp_path, [prefix / "bin"], wrapper)


def test_no_binary_looks_in_the_checkout(prefix, gone):
    binaries = [prefix / "bin/riffle", prefix / "lib/libriffle.so"]
    binaries += prefix.glob("lib/riffle/plugins/*/*.so")
    search_paths = subprocess.check_output(["readelf", "--dynamic", *binaries], text=True)
    assert search_paths.count("[$ORIGIN/") == len(binaries)
    assert not [folder for folder in gone if f"{folder}/" in search_paths]


def test_it_has_every_plugin_and_runs_a_batch_to_its_report(elsewhere, cli, prefix, tmp_path):
    assert elsewhere("riffle plugins") == cli("plugins").stdout
    elsewhere(
        f"riffle batch '{prefix}/share/riffle/experiments/examples/readings.toml' -o runs"
        ' --set \'matrix.strategy=["na", "written"]\'\n'
        "riffle report runs -o report.html"
    )
    assert "written" in (tmp_path / "report.html").read_text()


@needs_a_toolchain
def test_it_builds_and_loads_a_new_plugin(elsewhere):
    steps = next_steps(elsewhere("riffle new monitor fresh")).splitlines()
    assert "0 failed, 0 not run" in elsewhere("\n".join(steps[:3]))


def test_it_runs_a_new_plugin_in_python(elsewhere):
    elsewhere("riffle new monitor fresh --python")
    assert "fresh" in elsewhere("riffle run fresh/experiment.toml --set workload.items=300")


def test_it_reproduces_a_bundle_that_the_checkout_made(elsewhere, cli, build, tmp_path):
    study = write_study(build, tmp_path / "old/home", tmp_path / "old/data")
    cli("batch", study / "e.toml", "-o", study / "out")
    cli("bundle", study / "out", "-o", "study.tar.gz")
    shutil.rmtree(tmp_path / "old")
    assert "2 of 2 runs are the same" in elsewhere("riffle reproduce study.tar.gz -o again")


@needs_a_toolchain
def test_an_application_links_the_engine(elsewhere, prefix):
    printed = elsewhere(
        f"cmake -S '{prefix}/share/riffle/examples/application' -B build"
        f" -DCMAKE_PREFIX_PATH='{prefix}'\ncmake --build build\nbuild/numbers"
    )
    primes = {n for n in range(2, 20_003) if all(n % d for d in range(2, int(n**0.5) + 1))}
    sevens = {n for n in primes if n % 10 == 7}
    assert f"palindromic primes: {sum(str(n) == str(n)[::-1] for n in primes)}\n" in printed
    assert f"\nprimes that end in 7: {len(sevens)}\n" in printed
    assert f"7 and 9: {sum(n + 2 in primes for n in sevens)}\n" in printed

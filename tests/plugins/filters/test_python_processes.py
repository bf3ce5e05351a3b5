"""Event loops, child processes and the end of the interpreter, beside plain Python."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap

import h5py
import pytest
from support.batches import wait_until
from support.logs import table
from support.tabular import outcomes

EXPERIMENT = """
workload = {{ plugin = "table", path = "rows.csv" }}
filters.slow = {{ python = "{module}:slow", setup = "load", cost = 1 }}
queries.slow = ["slow"]
"""
SPEEDS = [30, 70, 40]
PLAIN = f"import mine; mine.load(); print([n for n, s in enumerate({SPEEDS}) if mine.slow(s)])"
WAYS = {
    "run": ("run", "e.toml", "-o", "log.h5"),
    "record": ("record", "e.toml", "-o", "trace.h5"),
    "batch": ("batch", "e.toml", "-o", "out"),
}


@pytest.fixture
def write(tmp_path):
    def go(source, more="", module="mine", speeds=SPEEDS):
        (tmp_path / "rows.csv").write_text("speed\n" + "".join(f"{s}\n" for s in speeds))
        (tmp_path / f"{module}.py").write_text("def load(): ...\n" + textwrap.dedent(source))
        (tmp_path / "e.toml").write_text(EXPERIMENT.format(module=module) + textwrap.dedent(more))

    return go


@pytest.fixture
def start(build, tmp_path):
    """Starts riffle in a process group, of which nothing outlasts the test."""
    with contextlib.ExitStack() as stack:

        def end(group):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)

        def go(*args, **variables):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            command, env = [build / "bin/riffle", *args], os.environ | variables
            process = subprocess.Popen(command, cwd=tmp_path, env=env, process_group=0, **pipes)
            stack.enter_context(process)
            stack.callback(end, process.pid)
            return process

        yield go


@pytest.fixture
def matches(start, cli, tmp_path):
    """The items that match. Its output closes only once every worker has ended too."""

    def go(way="run", **variables):
        process = start(*WAYS[way], **variables)
        go.output, go.messages = process.communicate(timeout=120)
        assert process.returncode == 0 and "Traceback" not in go.messages, go.messages
        if way == "record":
            (tmp_path / "r.toml").write_text('workload = { plugin = "trace", path = "trace.h5" }')
            cli("run", "r.toml", "-o", "log.h5")
        log = next(tmp_path.glob("out/runs/*.h5" if way == "batch" else "log.h5"))
        return table(log, "matches")["item"].tolist()

    return go


def test_async_code_of_every_shape_shares_one_loop(write, matches):
    source = """
        import asyncio, contextvars, functools
        LIMIT = contextvars.ContextVar("limit")
        async def serve():
            try:
                while True:
                    speed, reply = await requests.get()
                    reply.set_result(speed / 2)
            finally:
                print("server cancelled")
        async def load():
            global requests, server
            requests, server = asyncio.Queue(), asyncio.create_task(serve())
            LIMIT.set(25)
        async def half(speed: float):
            reply = asyncio.get_running_loop().create_future()
            await requests.put((speed, reply))
            return await asyncio.wait_for(reply, 60)
        async def slow(half): return await asyncio.to_thread(lambda: half < LIMIT.get())
        class Model:
            async def __call__(self, half): return half > 17
        model = Model()
        def wrapped(half): return functools.partial(slow, half)()
        def own_loop(speed: float): return asyncio.run(asyncio.sleep(0, speed < 35))
    """
    more = """
        features.half = { python = "mine:half" }
        filters.model = { python = "mine:model" }
        filters.wrapped = { python = "mine:wrapped" }
        filters.own_loop = { python = "mine:own_loop" }
        queries.middle = ["model", "wrapped"]
        queries.least = ["own_loop"]
    """
    write(source, more)
    assert matches() == [0, 0, 2, 2]
    assert matches.messages == "server cancelled\n"


def test_an_async_filter_that_fails_spoils_only_its_item(write, cli):
    source = """
        import sys
        async def slow(speed: float): return speed > 35 or sys.exit("too slow")
    """
    write(source)
    done = cli("run", "e.toml", "--answers", "-")
    assert outcomes(done.stdout, ["slow"]) == {"slow": "ETT"}
    assert "too slow" in done.stderr and "asyncio" not in done.stderr


POOL = """
    import multiprocessing
    def half(number): return number / 2
    def slow(speed: float):
        with multiprocessing.get_context("fork").Pool(2) as pool:
            return sum(pool.map(half, [speed, speed])) < 50
"""


@pytest.mark.parametrize("way", WAYS)
def test_a_pool_for_each_item(write, matches, way):
    write(POOL, speeds=SPEEDS + [90] * 3)
    assert matches(way) == [0, 2]


def test_a_worker_that_is_ended_at_once_dies_by_that_signal(write, matches):
    source = """
        import multiprocessing, signal, time
        def slow(speed: float):
            worker = multiprocessing.get_context("fork").Process(target=time.sleep, args=[20])
            worker.start()
            worker.terminate()
            worker.join()
            return worker.exitcode == -signal.SIGTERM
    """
    write(source)
    assert matches() == [0, 1, 2]


@pytest.mark.parametrize(
    ("method", "module"), [("spawn", "mine"), ("forkserver", "mine"), ("spawn", "statistics")]
)
def test_a_pool_of_fresh_interpreters_left_open(write, matches, method, module):
    source = f"""
        import multiprocessing
        def load():
            global pool
            pool = multiprocessing.get_context("{method}").Pool(1)
        def half(number):
            import pluggy  # an installed package
            return number / 2
        def slow(speed: float): return pool.apply_async(half, [speed]).get(60) < 25
    """
    write(source, module=module)
    assert matches() == [0, 2]
    assert matches.messages == ""


def test_a_pool_at_the_top_of_the_file(write, matches):
    source = """
        import multiprocessing
        def double(number): return 2 * number
        with multiprocessing.get_context("fork").Pool(1) as pool:
            LIMIT = pool.apply_async(double, [25]).get(20)
        def slow(speed: float): return speed < LIMIT
    """
    write(source)
    assert matches() == [0, 2]


def test_a_forked_child_that_exits_does_not_go_on_with_the_run(write, matches):
    source = """
        import os, sys
        def slow(speed: float):
            if os.fork() == 0: sys.exit(int(speed))
            return os.waitstatus_to_exitcode(os.wait()[1]) in (30, 40)
    """
    write(source)
    assert matches() == [0, 2]
    assert matches.output.count("log.h5") == 1


LEFT_OPEN = """
    import atexit, json, os, tempfile, threading
    from concurrent.futures import ProcessPoolExecutor
    def half(number): return number / 2
    class Last:
        def __del__(self): os.write(self.file, json.dumps("deleted").encode())
    def late():
        threading.main_thread().join()
        notes.write("thread ")
    def load():
        global pool, notes, last, scratch
        pool, last, scratch = ProcessPoolExecutor(1), Last(), tempfile.TemporaryDirectory(dir=".")
        notes = open("notes.out", "w")
        last.file = os.open("last.out", os.O_WRONLY | os.O_CREAT)
        atexit.register(notes.write, "atexit")
        atexit.register(os.system, "echo goodbye")
        pool.submit(half, 0).result()
        threading.Thread(target=late).start()
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    def slow(speed: float):
        notes.write(f"{speed:g} ")
        return pool.submit(half, speed).result() < 25
"""


def take_leavings(folder):
    found = {path.name: path.read_bytes() for path in folder.glob("*.out")}
    for name in found:
        (folder / name).unlink()
    return found | {"scratch": list(folder.glob("tmp*"))}


@pytest.mark.parametrize("way", WAYS)
def test_what_is_left_open_ends_as_in_a_script(write, matches, tmp_path, way):
    write(LEFT_OPEN)
    plain = subprocess.check_output([sys.executable, "-c", PLAIN], cwd=tmp_path, text=True)
    expected = take_leavings(tmp_path)
    assert expected["notes.out"] == b"30 70 40 thread atexit"
    assert str(matches(way)) in plain.splitlines()
    assert take_leavings(tmp_path) == expected
    assert "goodbye" in matches.messages and "goodbye" not in matches.output


def test_a_plugin_has_all_of_that_too(write, matches, tmp_path):
    plugin = """
        import asyncio, atexit, multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        from riffle.plugin import Orderer
        class Mine(Orderer):
            notes = None
            async def start(self, run):
                self.loop = asyncio.get_running_loop()
                self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
                Mine.notes = open("notes.out", "w")
                atexit.register(print, "goodbye")
            async def pick(self, run):
                Mine.notes.write(f"{run.item} ")
                return await self.loop.run_in_executor(self.pool, first, list(map(int, run.ready)))
        def first(ready): return ready[0]
    """
    (tmp_path / "order.py").write_text(textwrap.dedent(plugin))
    write("def slow(speed: float): return speed < 50", 'strategy.orderer = "order.py"')
    assert matches() == [0, 2]
    assert ((tmp_path / "notes.out").read_text(), matches.messages) == ("0 1 2 ", "goodbye\n")


@pytest.mark.parametrize("own", [False, True])
def test_a_child_interpreter_has_the_same_packages(write, matches, tmp_path, own):
    variables, package = {}, "pluggy"
    if own:
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "v"], check=True)
        (next(tmp_path.glob("v/lib/*/site-packages")) / "only_there.py").touch()
        variables, package = {"RIFFLE_PYTHON_ENV": "v"}, "only_there"
    source = f"""
        import subprocess, sys, {package}
        def load():
            global theirs
            python = [sys.executable, *subprocess._args_from_interpreter_flags()]
            theirs = subprocess.check_output([*python, "-c", "import {package} as p; print(p)"])
        def slow(speed): return theirs.decode().strip() == str({package}) and callable(exit)
    """
    write(source)
    assert matches(**variables) == [0, 1, 2]


@pytest.mark.parametrize(("way", "status"), [("run", 2), ("record", 2), ("batch", 1)])
def test_a_setup_that_exits_has_failed(write, cli, way, status):
    write("import sys\ndef load(): sys.exit('no weights')\ndef slow(speed): ...")
    messages = cli(*WAYS[way], status=status).stderr
    assert "load() failed" in messages and "no weights" in messages


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_group_still_closes_the_log(write, start, tmp_path, stop):
    source = """
        import asyncio, multiprocessing, pathlib, time
        def wait():
            pathlib.Path("waiting").touch()
            while pathlib.Path("waiting").exists(): time.sleep(0.01)
        def slow(speed: float):
            asyncio.run(asyncio.sleep(0))  # which would take Ctrl-C for itself
            with multiprocessing.get_context("fork").Pool(1) as pool:
                if speed == 30: pool.apply(wait)
            return True
    """
    write(source, speeds=[90, 30] + [90] * 1000)
    process = start(*WAYS["run"])
    wait_until((tmp_path / "waiting").exists)
    os.killpg(process.pid, stop)
    (tmp_path / "waiting").unlink()
    assert "Traceback" not in process.communicate(timeout=60)[1]
    with h5py.File(tmp_path / "log.h5") as log:
        assert (log.attrs["status"], log["matches/item"][:].tolist()) == ("interrupted", [0])

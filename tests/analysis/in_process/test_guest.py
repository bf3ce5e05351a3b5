"""riffle.answer leaves the caller's process as it found it."""

import asyncio
import contextvars
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import riffle
from riffle._in_process import answering
from riffle.plugin import Orderer

QUERY = {"q": "f"}


def test_it_takes_neither_the_output_nor_the_signals(cars, capfd):
    def caught():
        with Path("/proc/self/status").open() as status:
            masks = [line for line in status if line.startswith(("SigIgn", "SigCgt"))]
        # glibc takes signals 32 and 33 for itself with its first thread.
        return [int(line.split()[1], 16) & (2**31 - 1) for line in masks], signal.getsignal(
            signal.SIGINT
        )

    def noisy(speed):
        os.write(1, b"low ")
        print("high", end=" ", flush=True)
        return caught() == before

    before = caught()
    assert riffle.answer(cars[:2], {"f": noisy}, QUERY).matches["q"].all()
    assert capfd.readouterr() == ("low high " * 2, "")
    assert caught() == before


@pytest.mark.parametrize(
    "where", ["filter", "async", "call", "retry", "strategy", "rows", "engine"]
)
def test_ctrl_c_is_raised_at_once_and_leaves_a_sound_log(cli, cars, where):
    never = threading.Event()

    def press():
        threading.Timer(
            0.05, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]
        ).start()

    def stall(n):
        if n == 30:
            press()
            assert never.wait(60), "it was not interrupted"
        return True

    async def stall_async(n):
        if n == 30:
            press()
            await asyncio.sleep(600)
        return True

    def fail(n):
        if n == 30 and not never.is_set():
            never.set()
            press()
        return n < 30 or 1 / 0

    class Stalling(Orderer):
        def pick(self, run):
            return stall(run.item) - 1

    keys = {"frame": {"n": range(100)}, "filters": {"f": "n >= 0"}} | {
        "filter": {"filters": {"f": stall}},
        "async": {"filters": {"f": stall_async}},
        "call": {"filters": {"f": riffle.Filter(stall, calls={"timeout": 600})}},
        "retry": {"filters": {"f": riffle.Filter(fail, calls={"retries": 20})}},
        "strategy": {"strategy": Stalling},
        "rows": {"frame": ({"n": n} for n in range(100) if stall(n))},
        "engine": {"frame": (cars.assign(n=1) for _ in iter(int, 1))},
    }[where]
    if where == "engine":
        threading.Timer(0.5, press).start()
    with pytest.raises(KeyboardInterrupt):
        riffle.answer(**keys, queries=QUERY, output="a.h5")
    never.set()
    log = riffle.open_log("a.h5")
    assert log.status == "interrupted"
    assert log.items == 30 or where == "engine"
    cli("verify", "a.h5")


def test_threads_run_side_by_side(cars):
    def count(limit):
        filters = {"f": lambda speed: speed < limit}
        result = riffle.answer(cars, filters, QUERY, output=f"{limit}.h5")
        return result.matches["q"].sum(), result.log.rows("matches")

    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(count, range(40)))
    assert found == [((cars["speed"] < limit).sum(),) * 2 for limit in range(40)]


def test_a_stream_may_pass_to_another_thread_and_a_filter_may_ask_again(cars):
    def inner(speed):
        return riffle.answer([{"n": speed}], {"f": "n < 50"}, QUERY).matches["q"][0]

    answers = riffle.stream(cars[:6], {"f": inner}, QUERY)
    found = [next(answers)]
    with ThreadPoolExecutor(1) as pool:
        found.append(pool.submit(next, answers).result())
    assert [bool(own.matches) for own in [*found, *answers]] == list(cars["speed"][:6] < 50)


async def odd(n):
    return 1 / (n % 2) > 0


def count_odd(_):
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        return riffle.answer({"n": range(10)}, {"f": odd}, QUERY).matches["q"].sum()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_has_runs_of_its_own():
    assert count_odd(0) == 5
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(count_odd, [0]).get(60) == [5]


def test_nothing_of_the_callers_is_kept(cars):
    class First(Orderer):
        def pick(self, run):
            return run.ready[0]

    def slow(speed):
        return speed < 50

    riffle.answer(cars, {"f": slow}, QUERY, strategy=First)
    held = weakref.ref(slow), weakref.ref(First)
    del slow, First
    gc.collect()
    assert [own() for own in held] == [None, None]


def test_a_stream_left_open_is_closed_as_python_ends(root):
    script = """import riffle
answers = riffle.stream(iter([{"n": 1}] * 9), {"f": lambda n: n}, {"q": "f"}, output="a.h5")
next(answers)"""
    environment = os.environ | {"PYTHONPATH": str(root / "analysis")}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, check=True
    )
    assert done.stderr == b""
    assert riffle.open_log("a.h5").status == "interrupted"


def test_long_work_gets_a_bar_on_standard_error(cars, monkeypatch, capfd):
    monkeypatch.setattr(answering, "SECONDS_BEFORE_A_BAR", -1)
    riffle.answer(cars, {"f": "speed < 50"}, QUERY, progress=True)
    printed = capfd.readouterr()
    assert printed.out == "" and "/500" in printed.err


def test_python_ends_well_while_a_call_that_timed_out_is_at_work(root):
    script = """import riffle
def spin(n):
    while True: pass
riffle.answer({"n": [1]}, {"f": riffle.Filter(spin, calls={"timeout": 0.05})}, {"q": "f"})"""
    environment = os.environ | {"PYTHONPATH": str(root / "analysis")}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_an_abandoned_call_keeps_neither_its_thread_nor_its_function():
    release = threading.Event()

    def stuck(n):
        return release.wait()

    def threads():
        return set(Path("/proc/self/task").iterdir())

    riffle.answer({"n": [1]}, {"f": "n > 0"}, QUERY)
    before, held = threads(), weakref.ref(stuck)
    with pytest.warns(UserWarning):
        riffle.answer({"n": [1]}, {"f": riffle.Filter(stuck, calls={"timeout": 0.01})}, QUERY)
    del stuck
    release.set()
    for _ in range(3000):
        if gc.collect() == 0 and threads() <= before and held() is None:
            return
        time.sleep(0.01)
    pytest.fail("the call is still held")


@pytest.mark.parametrize("calls", [None, {"timeout": 60}])
def test_a_coroutine_sees_the_callers_variables(calls):
    limit = contextvars.ContextVar("limit")

    async def above(n):
        return n > limit.get()

    for value in (1, 3):
        limit.set(value)
        result = riffle.answer({"n": range(5)}, {"f": riffle.Filter(above, calls=calls)}, QUERY)
        assert result.matches["q"].sum() == 4 - value


def test_sys_exit_gets_out():
    with pytest.raises(SystemExit):
        riffle.answer({"n": [1]}, {"f": lambda n: sys.exit(3)}, QUERY)


def test_python_ends_well_while_a_daemon_thread_answers(root):
    script = """import riffle, threading, time
began = threading.Event()
arguments = {"n": range(10**5)}, {"f": lambda n: began.set() or time.sleep(0.01)}, {"q": "f"}
keys = {"output": "a.h5"}
threading.Thread(target=riffle.answer, args=arguments, kwargs=keys, daemon=True).start()
began.wait()"""
    environment = os.environ | {"PYTHONPATH": str(root / "analysis")}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert riffle.open_log("a.h5").status == "interrupted"

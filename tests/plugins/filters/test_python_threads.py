"""Python functions under `concurrent`, `timeout` and `retries`."""

import functools

import pytest
from support.logs import table
from support.python_calls import run_case, write_case

CONCURRENT = 'setup = "load", calls.concurrent = 8'
TIMEOUT = 'calls = { concurrent = 2, timeout = "1s" }'


@pytest.fixture
def run(cli, tmp_path):
    return functools.partial(run_case, cli, tmp_path)


def test_plain_calls_overlap_and_each_thread_keeps_its_state(run):
    source = """
        import threading
        print("imported")
        local, everyone = threading.local(), threading.Barrier(8, timeout=60)
        def load(): print("loaded")
        def odd(n: int):
            if not hasattr(local, "session"): local.session = print("session\\n", end="")
            everyone.wait()
            return n % 2 == 1
    """
    answers, messages = run(source, {"odd": CONCURRENT}, rows=range(32))
    assert answers == {"odd": "FT" * 16}
    assert [messages.count(word) for word in ("imported", "loaded", "session")] == [1, 1, 8]


def test_async_calls_overlap_on_the_loop_of_their_setup(run):
    source = """
        import asyncio, atexit, contextvars, threading
        mine = contextvars.ContextVar("mine")
        async def early():
            global loop
            loop = asyncio.get_running_loop()
            mine.set("from setup")
        async def load():
            global everyone, workers
            everyone, workers = asyncio.Barrier(8), threading.Barrier(8, timeout=60)
            atexit.register(print, "shut down")
        async def alone(n): return asyncio.get_running_loop() is loop
        async def odd(n: int):
            assert asyncio.get_running_loop() is loop and mine.get() == "from setup"
            mine.set(n)
            await asyncio.wait_for(everyone.wait(), 60)
            await asyncio.to_thread(workers.wait)
            return mine.get() % 2 == 1
    """
    answers, messages = run(source, {"alone": 'setup = "early"', "odd": CONCURRENT}, rows=range(16))
    assert answers == {"alone": "T" * 16, "odd": "FT" * 8}
    assert "shut down" in messages


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_failed_call_is_tried_again_but_a_misfit_is_not(run, tmp_path, kind):
    source = f"""
        import collections, sys
        tries = collections.Counter()
        {kind} flaky(n: int):
            tries[n] += 1
            return tries[n] > n or sys.exit("not yet")
    """
    calls = "calls = { concurrent = 4, retries = 2, backoff = 0.001 }"
    answers, messages = run(source, {"flaky": calls}, rows=[0, 1, 2, 3, "x"])
    assert answers == {"flaky": "TTTEE"} and "asyncio" not in messages
    assert sorted(table(tmp_path / "log.h5", "calls")["attempts"]) == [1, 1, 2, 3, 3]


def test_batches_overlap_too(run):
    source = """
        import threading
        both = threading.Barrier(2, timeout=60)
        def odd(n: list[int]):
            both.wait()
            return [one % 2 for one in n]
    """
    assert run(source, {"odd": "calls = { batch = 4, concurrent = 2 }"})[0] == {"odd": "FT" * 4}


def test_an_async_call_is_cancelled_at_its_timeout(run):
    source = """
        import asyncio, atexit
        atexit.register(print, "shut down")
        async def waits(n: int):
            try:
                if n == 7: await asyncio.Event().wait()
            except asyncio.CancelledError:
                print("cancelled")
                raise
            return True
    """
    answers, messages = run(source, {"waits": TIMEOUT})
    assert answers == {"waits": "TTTTTTTE"}
    for part in ("within its timeout of 1 s", "cancelled", "shut down"):
        assert part in messages


STUCK = {
    "asleep": "def stuck(n): return n != '2' or time.sleep(1000)",
    "busy": "def stuck(n):\n  while n == '2': time.sleep(0.01), noise()\n  return True",
    "loop": "async def stuck(n): return n != '7' or time.sleep(1000)",
    "worker": "async def stuck(n): return n != '2' or await asyncio.to_thread(time.sleep, 1000)",
}
NOISE = """
import asyncio, ctypes, os, time
def noise():
    print("noise")
    os.write(1, b"noise")
    ctypes.CDLL(None).puts(b"noise")
"""


@pytest.mark.parametrize("way", STUCK)
def test_a_stuck_call_holds_up_neither_the_answers_nor_the_exit(run, way):
    answers, messages = run(NOISE + STUCK[way], {"stuck": 'calls.timeout = "1s"'})
    assert answers == {"stuck": "TTTTTTTE" if way == "loop" else "TTETTTTT"}
    assert "still at work" in messages


def test_the_summary_gets_past_a_stuck_call_that_prints(cli, tmp_path):
    write_case(tmp_path, NOISE + STUCK["busy"], {"stuck": TIMEOUT})
    done = cli("run", "case.toml", "-o", "log.h5")
    assert "log.h5" in done.stdout and "log.h5" not in done.stderr
    assert "noise" in done.stderr and "noise" not in done.stdout


def test_a_stuck_call_leaves_the_exit_status_of_a_failed_run(run):
    source = "import time\ndef stuck(n): time.sleep(1000)"
    calls = 'calls = { concurrent = 8, timeout = "0.05s" }'
    assert "failed on every one" in run(source, {"stuck": calls}, rows=range(40), status=1)[1]

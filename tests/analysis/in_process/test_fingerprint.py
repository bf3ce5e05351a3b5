"""What `remember` takes for a change in a function that is in memory."""

import sys
from pathlib import Path

import pytest
from riffle._in_process.fingerprint import of_results

PRELUDE = """
import dataclasses, functools, re, threading, types, typing, collections
import numpy as np, pandas as pd
"""
# Each defines f, whose results depend on the number at @.
READERS = [
    "f = lambda x: x > @",
    "T = @\nf = lambda x: any(x > T for _ in [1])",
    "f = functools.partial(lambda t, x: x > t, @)",
    "f = functools.cache(lambda x, t=@: x > t)",
    "request = {'t': @}\ndef f(x):\n request['x'] = x\n return len(str(request))",
    "c = {'t': @, 'calls': 0}\ndef f(x):\n c['calls'] += 1\n return x > c['t']",
    "limit = @\ndef f(x):\n r = types.SimpleNamespace()\n r.limit = limit\n return x > r.limit",
    "w = pd.Series([@])\nf = lambda x: w.add(-x)[0] < 0",
    "w = np.array([@.0])\nf = lambda x: x > w[0]",
    "p = re.compile('@')\nf = lambda x: p.search(str(x))",
    "class J:\n def __init__(s): s.t = @\nf = lambda x: x > J().t",
    "class J:\n def __contains__(s, x): return x > @\nj = J()\nf = lambda x: x in j",
    "class J:\n @functools.cached_property\n def t(s): return @\nf = lambda x: x > J().t",
    "class B:\n def g(s, x): return x > @\nclass J(B):\n def g(s, x): return super().g(x)\n"
    "f = J().g",
    "@dataclasses.dataclass(slots=True)\nclass J:\n t: int\n def g(s, x): return x > s.t\n"
    "f = J(@).g",
    "class J(typing.NamedTuple):\n t: int\n def g(s, x): return x > s.t + @\nf = J(1).g",
    "def f(x): return x > f.t\nf.t = @",
    "g = np.vectorize(lambda x: x > @)\nf = lambda x: g.pyfunc(x)",
    "g = functools.singledispatch(lambda x: 0)\ng.register(int, lambda x: x > @)\n"
    "f = lambda x: g(x)",
    "s = types.SimpleNamespace(t=@, lock=threading.Lock())\nf = lambda x: x > s.t",
    "class N: pass\na, b = N(), N()\na.s, b.s, b.t = {b}, {a}, @\nf = lambda x: len(a.s)",
    "chain = [@]\nfor _ in range(5000): chain = [chain]\nf = lambda x: len(chain)",
]
COUNTERS = [
    "n = 0\ndef f(x):\n global n\n n += 1",
    "seen = []\nf = lambda x: seen.append(x) or x > 1",
    "seen = set()\ndef f(x):\n seen.add(x)\n return True",
    "seen = collections.defaultdict(list)\ndef f(x): seen[x].append(x)",
    "n = [0]\nlock = threading.Lock()\ndef f(x):\n with lock: n[0] += 1",
    "class J:\n n = 0\n def g(s, x): s.n += 1\nf = J().g",
]


def defined(source, file="<cell>"):
    names = {"__name__": "__main__"}
    exec(compile(PRELUDE + source, file, "exec"), names)
    return names["f"]


def with_number(source, number):
    return source.replace("@d", "\0d").replace("@f", "\0f").replace("@", number).replace("\0", "@")


@pytest.mark.parametrize("source", READERS)
def test_what_a_function_can_read_counts(source):
    first, again, other = (of_results(defined(with_number(source, own))) for own in "227")
    assert first == again != other


@pytest.mark.parametrize("source", COUNTERS)
def test_what_it_only_writes_to_does_not(source):
    function = defined(source)
    before = of_results(function)
    function(1)
    assert of_results(function) == before


def test_a_librarys_closures_differ():
    above = defined("f = lambda t: lambda x: x > t", "/site-packages/own.py")
    assert of_results(above(2)) != of_results(above(7))


@pytest.mark.parametrize(
    "source", ["import own\nf = lambda x: own.big(x)", "def f(x):\n from own import big"]
)
def test_the_users_modules_count(source, monkeypatch):
    Path("own.py").write_text("T = 2\ndef big(x): return x > T")
    monkeypatch.syspath_prepend(Path.cwd())
    before = of_results(function := defined(source))
    sys.modules["own"].T = 7
    assert of_results(function) != before
    del sys.modules["own"]

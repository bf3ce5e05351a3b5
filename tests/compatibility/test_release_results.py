"""The experiments of release 0.1, with their own filters and plugins, give what they gave."""

import json

import pytest
from compatibility import outcomes, release
from compatibility.comparison import losses


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("experiments").resolve()
    outcomes.prepare(release.FROZEN, path)
    return path


def frozen(name):
    return json.loads((release.FROZEN / f"results/{name}.json").read_text())


def departures(then, now):
    """For each run that differs: where it first does, and what its plugins decided in all."""
    for cell, old in then.items():
        new = now[cell]
        if first := next(losses(old["evaluations"], new["evaluations"]), None):
            yield f"{cell}\n  {first}\n  decisions were {old['decisions']}; are {new['decisions']}"


def assert_same_logs(folder, name, now):
    assert list(now) == list(frozen(name))
    lost = list(losses(frozen(name), now))
    assert not lost, "\n".join([*lost, f"The logs are in {folder / name}.batch."])


@pytest.mark.parametrize("name", release.OF_STRATEGIES)
def test_published_strategies_make_the_same_evaluations(build, folder, name):
    changed = list(departures(frozen(name), release.results(build, folder, name)))
    advice = f"Compare the logs in {folder / name}.batch with those that release 0.1 writes."
    assert not changed, "\n".join([*changed, advice])


@pytest.mark.parametrize("name", release.OWN)
def test_our_own_strategies_change_only_on_purpose(build, folder, name):
    then = json.loads(release.OWN_RESULTS.read_text())[name]
    changed = list(departures(then, release.own_results(build, folder, name)))
    advice = "If that is meant, run in tests/: python -m compatibility.release ../build"
    assert not changed, "\n".join([*changed, advice])


@pytest.mark.parametrize("name", release.OF_WHOLE_LOGS)
def test_keys_and_python_code_give_the_same_logs(build, folder, name):
    assert_same_logs(folder, name, release.results(build, folder, name))


@pytest.mark.parametrize(
    ("name", "form"), [("sdk", "built"), ("sdk", "source"), ("common", "source")]
)
def test_plugins_that_use_every_name_give_the_same_logs(build, folder, name, form):
    assert_same_logs(folder, name, release.plugin_results(build, folder, name, form))

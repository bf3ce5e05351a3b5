"""Runs experiments on small tables."""

import json
import textwrap


def experiment(workload, tests):
    """An experiment with a filter and a query of the same name for each test."""
    lines = ['strategy = "na"', "[workload]"]
    lines += [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in workload.items()]
    lines.append("[filters]")
    for name, test in tests.items():
        lines.append(f"{name} = {{ test = {json.dumps(test, ensure_ascii=False)}, cost = 1.0 }}")
    lines.append("[queries]")
    lines += [f'{name} = ["{name}"]' for name in tests]
    return "\n".join(lines) + "\n"


def outcomes(stdout, names):
    """For each query a text with a letter for each item: T true, F false, E error."""
    items = [json.loads(line) for line in stdout.splitlines()]
    assert [item["item"] for item in items] == list(range(len(items)))
    return {
        name: "".join(
            "T" if name in item["matches"] else "E" if name in item["errors"] else "F"
            for item in items
        )
        for name in names
    }


def run_table(cli, folder, content, tests, status=0, **parameters):
    """Returns the outcomes of each test on the rows of `content`, and the messages."""
    (folder / "table.dat").write_bytes(content.encode() if isinstance(content, str) else content)
    workload = {"plugin": "table", "path": "table.dat", **parameters}
    (folder / "case.toml").write_text(experiment(workload, tests))
    done = cli("run", "case.toml", "-o", "log.h5", "--force", "--answers", "-", status=status)
    return outcomes(done.stdout, tests), done.stderr


def check_tests(cli, folder, workload, expected, prefix="q"):
    """Asserts that each test, a key of `expected`, has those outcomes."""
    tests = {f"{prefix}{place}": test for place, test in enumerate(expected)}
    (folder / "case.toml").write_text(experiment(workload, tests))
    found = outcomes(cli("run", "case.toml", "--force", "--answers", "-").stdout, tests)
    found = {tests[name]: letters for name, letters in found.items()}
    assert found == expected, {test: found[test] for test in found if found[test] != expected[test]}


def run_functions(cli, folder, workload, source, filters, features=()):
    """The outcomes of Python filters, which like the features are functions of `source`."""
    (folder / "functions.py").write_text(textwrap.dedent(source))
    lines = ['strategy = "na"', *(f'workload.{key} = "{text}"' for key, text in workload.items())]
    for table, names in (("features", features), ("filters", filters)):
        lines += [f'{table}.{name}.python = "functions:{name}"' for name in names]
    lines += [f'queries.{name} = ["{name}"]' for name in filters]
    (folder / "case.toml").write_text("\n".join(lines))
    return outcomes(cli("run", "case.toml", "--force", "--answers", "-").stdout, filters)

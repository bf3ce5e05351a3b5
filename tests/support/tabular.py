"""Runs experiments on small tables."""

import json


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

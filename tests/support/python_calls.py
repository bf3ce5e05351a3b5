"""Runs Python functions that have `calls`, on a table with one row for each number."""

import textwrap

from support.tabular import outcomes

STRATEGY = 'strategy = { orderer = "written", updater = "frozen", monitors = [] }'


def write_case(folder, source, filters, rows=range(8), more="", in_flight=8):
    """`filters` has the further keys of each function's entry. Each is a query too."""
    folder.mkdir(exist_ok=True)
    (folder / "rows.csv").write_text("n,word\n" + "".join(f"{n},w{n}\n" for n in rows))
    (folder / "models.py").write_text(textwrap.dedent(source))
    lines = [STRATEGY, f"in_flight = {in_flight}", more]
    lines.append('workload = { plugin = "table", path = "rows.csv" }')
    for name, keys in filters.items():
        entry = ", ".join(filter(None, [f'python = "models:{name}"', "cost = 1", keys]))
        lines += [f"filters.{name} = {{ {entry} }}", f'queries.{name} = ["{name}"]']
    (folder / "case.toml").write_text("\n".join(lines))


def run_case(cli, folder, source, filters, status=0, **options):
    """Each filter's outcomes, and the lines of standard error."""
    write_case(folder, source, filters, **options)
    done = cli("run", folder / "case.toml", "-o", "log.h5", "--force", "--answers=-", status=status)
    return outcomes(done.stdout, filters), done.stderr

"""The wheel in a new environment, with nothing of the checkout. `make wheel-check` runs this."""

import os
import re
import subprocess
import tomllib

import pytest
from support.paths import BUILD, ROOT
from support.shell import SYSTEM_PATH, next_steps

TO_TEST_WITH = ["polars", "nbclient", "ipykernel"]


@pytest.fixture(scope="module")
def wheel():
    (found,) = BUILD.glob("dist/riffle_engine-*.whl")
    return found


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a new environment")
    subprocess.run([os.environ["RIFFLE_WHEEL_PYTHON"], "-m", "venv", folder], check=True)
    install = [folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile", wheel]
    subprocess.run([*install, *TO_TEST_WITH], check=True)
    return folder


@pytest.fixture
def user(environment, tmp_path):
    def run(script, program="sh", status=0):
        variables = {"PATH": f"{environment}/bin:{SYSTEM_PATH}", "HOME": str(tmp_path)}
        variables["RIFFLE_DATA"] = os.environ.get("RIFFLE_DATA", "")
        command = [program, "-ec" if program == "sh" else "-c", script]
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=variables,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr if status else done.stdout

    return run


def test_its_size_and_version(wheel, user):
    assert wheel.stat().st_size <= 100e6
    assert "manylinux" in wheel.name
    analysis = tomllib.loads((ROOT / "analysis/pyproject.toml").read_text())["project"]
    assert user("riffle --version").split()[1] == wheel.name.split("-")[1] == analysis["version"]


def test_the_readmes_python(user):
    (script,) = re.findall(r"^```python\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
    saved = float(re.search(r"saving +([\d.]+)%", user(script, "python"))[1])
    assert "saves half" in script and 45 < saved < 55


def test_the_demo_to_its_report(user, tmp_path):
    user("""
        demo=$(python -c 'import riffle; print(riffle.prefix())')/share/riffle/experiments/demo.toml
        riffle batch "$demo" -o demo --set 'matrix.seed=[1, 2]'
        riffle report demo
        riffle bundle demo -o study.tar.gz
    """)
    assert "costs least" in (tmp_path / "demo/report.html").read_text()


@pytest.mark.parametrize("kind", ["monitor mine", "gate mine --python"])
def test_a_new_plugin(user, kind):
    assert "0 failed, 0 not run" in user(next_steps(user(f"riffle new {kind}")))


def test_the_command_calls_its_own_python_and_keeps_its_output_clean(user, tmp_path, environment):
    (tmp_path / "own.py").write_text(
        "import sys\ndef check(n):\n    print('noise')\n"
        f"    return sys.prefix == {str(environment)!r} and not sys.flags.hash_randomization\n"
    )
    (tmp_path / "own.toml").write_text(
        "workload = { plugin = 'table', path = 'rows.parquet' }\n"
        "filters.f = { python = 'own:check' }\nqueries.q = ['f']\n"
    )
    user("import polars; polars.DataFrame({'n': [1]}).write_parquet('rows.parquet')", "python")
    assert (
        user("riffle run own.toml --answers -") == '{"item": 0, "matches": ["q"], "errors": []}\n'
    )
    assert user("import riffle; print(riffle.run('own.toml').rows('matches'))", "python") == "1\n"
    assert "checkout" in user("riffle run own.toml --force --set workload.plugin=video", status=2)


@pytest.mark.parametrize(
    "first", ["import riffle; riffle.answer", "import h5py, pyarrow, scipy.linalg"]
)
def test_beside_other_libraries_and_on_polars(user, first):
    script = f"""{first}
import riffle, polars as pl
frame = pl.DataFrame({{"a": ["x", "y", None] * 300}})
frame = frame.with_columns(b=pl.col("a").cast(pl.Categorical))
filters = {{"a": "a == 'x'", "b": lambda b: b == "y"}}
result = riffle.answer(frame, filters, {{"q": "a or b"}}, strategy="filada", output="a.h5")
import h5py
print(result.matches["q"].sum(), len(h5py.File("a.h5")["matches/item"]))"""
    assert user(script, "python") == "600 600\n"


@pytest.mark.usefixtures("data")
def test_the_notebook(user, tmp_path):
    (tmp_path / "comments.ipynb").write_text(
        (ROOT / "examples/notebook/comments.ipynb").read_text()
    )
    user("jupyter execute comments.ipynb")
    assert "Recall under the promise" in (tmp_path / "report.html").read_text()

"""One real model, by name. It installs nothing, and skips where the model cannot be had."""

import os
import subprocess

import pytest
from support.tabular import outcomes

FETCH = """
from huggingface_hub import hf_hub_download
import models
hf_hub_download(models.SENTIMENT, "model.safetensors")
"""


def test_sentiment(cli, root, tmp_path):
    environment = root / ".pixi" / "envs" / "models"
    if not (environment / "bin" / "python").exists():
        pytest.skip("the models environment is not installed; `make models` installs it")
    folder = root / "experiments" / "text"
    fetched = subprocess.run(
        [environment / "bin" / "python", "-B", "-c", FETCH],
        env={**os.environ, "PYTHONPATH": str(folder)},
        capture_output=True,
        text=True,
        check=False,
    )
    if fetched.returncode != 0:
        pytest.skip(f"the model cannot be had: {fetched.stderr.strip()[-200:]}")

    (tmp_path / "texts.csv").write_text(
        'text,n\n"What a wonderful, moving film",1\nA dull and terrible waste of time,2\n,3\n'
    )
    (tmp_path / "case.toml").write_text(f"""
        strategy = "na"
        workload = {{ plugin = "table", path = "texts.csv" }}
        [filters.liked]
        python = "models:is_positive"
        setup = "sentiment_model"
        folder = '{folder}'
        [queries]
        liked = ["liked"]
    """)
    done = cli("run", "case.toml", "--answers", "-", env={"RIFFLE_PYTHON_ENV": str(environment)})
    assert outcomes(done.stdout, ["liked"]) == {"liked": "TFF"}

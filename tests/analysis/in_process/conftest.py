import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def _in_a_notebook(notebook):
    pass


@pytest.fixture
def cars():
    draw = np.random.default_rng(1)
    return pd.DataFrame(
        {"speed": draw.integers(0, 100, 500), "note": draw.choice(["hello", "go away!"], 500)},
        index=range(1000, 1500),
    )

import pytest
from support.traced import MODELS, REPLAY, write_rows


@pytest.fixture(autouse=True)
def folder(tmp_path, build, monkeypatch):
    """Each test starts with live.toml, its rows, and a replay.toml for trace.h5."""
    (tmp_path / "model.so").symlink_to(build / "tests/fixtures/model.so")
    monkeypatch.setenv("RIFFLE_PLUGIN_PATH", str(tmp_path))
    write_rows(tmp_path / "rows.csv", 200)
    (tmp_path / "live.toml").write_text(MODELS)
    (tmp_path / "replay.toml").write_text("window = 20\n" + REPLAY)
    return tmp_path

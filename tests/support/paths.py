"""Where the checkout and the build under test are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RIFFLE_BUILD", ROOT / "build"))

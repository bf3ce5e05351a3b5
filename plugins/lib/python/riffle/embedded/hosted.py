"""Importing this tells the plugins that Python started the host, and not the other way round."""

import sys
import sysconfig
from pathlib import Path

from riffle.embedded import user_code

# As the command, Riffle owns the process. Otherwise it is a guest, and leaves the output alone.
is_command = False
# Set as the command ends, if a call that timed out is still at work.
has_open_calls = False

_standard = str(Path(sysconfig.get_path("stdlib")).parent)
user_code.is_hosted = True
user_code.packages_start = 1 + max(
    (
        place
        for place, folder in enumerate(sys.path)
        if folder.startswith(_standard) and "-packages" not in folder
    ),
    default=-1,
)

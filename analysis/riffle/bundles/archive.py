"""A bundle as a .tar.gz, which holds plain files and nothing else."""

import io
import os
import shutil
import tarfile
import time
import zlib
from collections.abc import Mapping
from gzip import BadGzipFile
from pathlib import Path

from riffle.bundles.manifest import is_member
from riffle.errors import InputError


def write(path: Path, members: Mapping[str, Path | bytes]) -> None:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".riffle-bundle-{os.getpid()}.draft")
    try:
        with tarfile.open(draft, "w:gz", compresslevel=6) as archive:
            for name, source in members.items():
                with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as data:
                    member = tarfile.TarInfo(name)
                    member.size, member.mtime = data.seek(0, os.SEEK_END), int(time.time())
                    if isinstance(source, Path) and os.access(source, os.X_OK):
                        member.mode = 0o755
                    data.seek(0)
                    archive.addfile(member, data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def unpack(path: Path, folder: Path) -> None:
    def checked(member: tarfile.TarInfo, target: str) -> tarfile.TarInfo | None:
        if member.isdir() and not Path(member.name).parts:
            return None
        if not (member.isfile() or member.isdir()) or not is_member(member.name):
            raise InputError(
                f'{path} holds "{member.name}", which is a link, a device or no path within a '
                "bundle; name a file that `riffle bundle` wrote"
            )
        if member.size > shutil.disk_usage(folder).free:
            raise InputError(f'{folder} has no room for "{member.name}"; choose another place')
        return tarfile.data_filter(member, target)

    if not path.is_file():
        raise InputError(f"{path} is not a file; name one that `riffle bundle` wrote")
    try:
        with tarfile.open(path) as archive:
            archive.extractall(folder, filter=checked)
    except (tarfile.TarError, EOFError, zlib.error, BadGzipFile):
        raise InputError(f"{path} is cut short, damaged or no bundle; copy it again") from None

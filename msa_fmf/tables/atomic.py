"""Output files that appear whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def check_writable(path: str | os.PathLike[str]) -> Path:
    """The file that writing to `path` would make or replace, after any links."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it exists, and is not a file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise PermissionError(f"cannot write {path}: permission denied")
    return target


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a temporary path, in a private folder, whose file becomes `path` if the block succeeds."""
    target = check_writable(path)
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".msa-fmf-partial-") as folder:
            partial = Path(folder, target.name)
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from error
        raise

"""Paths as a container sees them, where no link and no `..` leads above its root."""

import errno
import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath

ROOT = PurePosixPath("/")
_MAX_LINKS = 40

Locator = Callable[[PurePosixPath], Path]  # where on the host a path without links is


def under(folder: Path) -> Locator:
    return lambda path: folder / path.relative_to(ROOT)


def resolve(path: str | PurePosixPath, locate: Locator) -> PurePosixPath:
    """The same place, with no link on the way to it. It need not exist. Raises OSError."""
    done, ahead, links = ROOT, _backwards(str(path)), 0
    while ahead:
        name = ahead.pop()
        if name == "..":
            done = done.parent
        elif not os.path.islink(found := locate(done / name)):
            done /= name
        elif (links := links + 1) > _MAX_LINKS:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
        else:
            target = os.readlink(found)
            done = ROOT if target.startswith("/") else done
            ahead += _backwards(target)
    return done


def _backwards(path: str) -> list[str]:
    return [name for name in reversed(path.split("/")) if name not in ("", ".")]

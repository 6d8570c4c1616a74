"""The files that a container will see, worked out from outside it."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..paths import ROOT, resolve
from ..runtime import CreateError, Mount, StartError

FRESH = ("dev", "proc", "run", "sys")  # of the host's folders, those that a container never sees


class Account(NamedTuple):
    uid: int
    gid: int
    home: str | None  # None if /etc/passwd has no line for it


class View:
    def __init__(self, root: Path | None, mounts: Iterable[Mount] = ()) -> None:
        """Without a root, the host's files. Raises OSError."""
        self.root = root
        self.mounts: dict[PurePosixPath, Mount] = {}  # by where they really land, each after those that hold it
        for mount in sorted(mounts, key=lambda mount: len((ROOT / mount.target).parts)):
            target = self.resolve(mount.target)
            self.mounts = {path: each for path, each in self.mounts.items() if not path.is_relative_to(target)}
            self.mounts[target] = mount

    def resolve(self, path: str | PurePosixPath) -> PurePosixPath:
        return resolve(path, self.locate)

    def locate(self, path: PurePosixPath) -> Path:
        for target, mount in reversed(self.mounts.items()):
            if path.is_relative_to(target):
                return mount.source / path.relative_to(target)
        return self.below_mounts(path)

    def below_mounts(self, path: PurePosixPath) -> Path:
        if self.root is None and path.parts[1:2] and path.parts[1] in FRESH:
            return Path(os.devnull, "nothing")
        return (self.root or Path("/")) / path.relative_to(ROOT)

    def executable(self, name: str, folder: str, search_path: str) -> Path:
        """Raises StartError, in runc's words."""
        places = [""] if "/" in name else search_path.split(":")
        found = [self.locate(self.resolve(ROOT / folder / place / name)) for place in places]
        for file in found:
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return file
        if "/" not in name:
            raise StartError(f'exec: "{name}": executable file not found in $PATH')
        why = "permission denied" if os.path.exists(found[0]) else f"stat {name}: no such file or directory"
        raise StartError(f'exec: "{name}": {why}')

    def account(self, user: str) -> Account:
        """For `user` or `user:group`, each a name or a number. Raises CreateError."""
        name, _, group = user.partition(":")
        line = self._line("/etc/passwd", name)
        gid = self._number("group", group, self._line("/etc/group", group)) if group else int(line[3]) if line else 0
        return Account(self._number("user", name, line), gid, line[5] if line and len(line) > 5 else None)

    def text(self, path: str) -> str:
        file = self.below_mounts(self.resolve(path))
        return file.read_text(errors="replace") if os.path.isfile(file) else ""

    def _line(self, path: str, name: str) -> list[str] | None:
        lines = (line.split(":") for line in self.text(path).splitlines())
        sound = (line for line in lines if len(line) > 3 and line[2].isdecimal())
        return next((line for line in sound if name in (line[0], line[2])), None)

    @staticmethod
    def _number(what: str, name: str, line: list[str] | None) -> int:
        if name.isdecimal() or line:
            return int(line[2] if line else name)
        raise CreateError(f"no {what}s found: the image has no {what} {name!r}")

"""What stands for an image."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from ..runtime import ContainerConfig, CreateError, StartError

_DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True, kw_only=True)
class Program:
    image: str = ""  # a pattern; an archive has names of its own
    root: Path | None = None
    archive: Path | None = None
    entrypoint: Sequence[str] = ()
    cmd: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    user: str = ""
    working_dir: str = ""

    @property
    def is_command(self) -> bool:
        """Whether it runs among the host's files."""
        return self.root is None and self.archive is None

    @property
    def search_path(self) -> str:
        return self.env.get("PATH", _DEFAULT_PATH)

    def stands_for(self, image: str) -> bool:
        """A pattern without a tag or a digest stands for all of them."""
        name, pattern = _familiar(image), _familiar(self.image)
        return any(fnmatchcase(each, pattern + rest) for each in _spellings(name) for rest in ("", ":*", "@*"))

    def argv(self, config: ContainerConfig) -> list[str]:
        if self.is_command:
            return [self._on_host(self.entrypoint[0]), *self.entrypoint[1:], *(config.args or self.cmd)]
        if config.command:
            return [*config.command, *config.args]
        if argv := [*self.entrypoint, *(config.args or self.cmd)]:
            return argv
        raise CreateError("failed to generate spec: no command specified")

    def environment(self, config: ContainerConfig, hostname: str, home: str, tty: bool) -> dict[str, str]:
        usual = {"PATH": _DEFAULT_PATH, "HOSTNAME": hostname, "HOME": home} | ({"TERM": "xterm"} if tty else {})
        return {**usual, **self.env, **config.env}

    def folder(self, config: ContainerConfig) -> str:
        """A command keeps its own, since its arguments may be relative to it."""
        return ("" if self.is_command else config.working_dir) or self.working_dir or "/"

    def _on_host(self, name: str) -> str:
        """By the user's PATH, never by the pod's. Links stay, since a virtual environment's Python is one."""
        if found := os.path.join(self.working_dir, name) if "/" in name else shutil.which(name):
            return os.path.abspath(found)
        raise StartError(f'exec: "{name}": executable file not found in $PATH')


def _familiar(image: str) -> str:
    return re.sub(r"^(index\.)?docker\.io/(library/)?|^library/", "", image)


def _spellings(image: str) -> list[str]:
    tagged = image.partition("@")[0]
    return [image, tagged if ":" in tagged.rpartition("/")[2] else f"{tagged}:latest"]

"""setuptools' build backend, with an editable install that type checkers can follow.

The repository root is the package, so setuptools maps the name with an import hook, which they do not run. They do
read `.pth` files, so this adds one: to a folder where a link gives the root the package's name.
"""

import base64
import hashlib
import zipfile
from contextlib import suppress
from pathlib import Path

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403 - all other hooks are unchanged


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    name = build_meta.build_editable(wheel_directory, config_settings, metadata_directory)
    folder = Path(".editable").resolve()
    folder.mkdir(exist_ok=True)
    with suppress(OSError):  # it is there already, or Windows allows this user no links
        (folder / "kubesim").symlink_to("..", target_is_directory=True)
    _add_to_wheel(Path(wheel_directory, name), "kubesim-link.pth", f"{folder}\n".encode())
    return name


def _add_to_wheel(wheel, name, content):
    with zipfile.ZipFile(wheel) as archive:
        files = {entry: archive.read(entry) for entry in archive.namelist()} | {name: content}
    record = next(entry for entry in files if entry.endswith(".dist-info/RECORD"))
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    files[record] += f"{name},sha256={digest},{len(content)}\n".encode()
    with zipfile.ZipFile(wheel, "w") as archive:
        for entry, data in files.items():
            archive.writestr(entry, data)

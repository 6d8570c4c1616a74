"""The one HTML file: the files of `assets/`, and a trace's document, all inline."""

import base64
import hashlib
import os
from importlib.resources import files
from pathlib import Path
from string import Template

import orjson

from ...registry.meta.objects import Object
from ..credentials import write_privately

_STYLES = ("theme", "layout", "lists", "details")
# They share one scope, and only the last does anything by itself.
_SCRIPTS = (
    *("dom", "format", "health", "model", "view", "yaml", "diff"),
    *("rows", "header", "timeline", "steps", "tree", "tabs", "details", "keys", "main"),
)


def render(document: Object) -> bytes:
    """The page's policy lets no other script run, and nothing be loaded from elsewhere."""
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    page = Template(_asset("page.html")).substitute(
        style="\n".join(_asset(f"{name}.css") for name in _STYLES),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        document=orjson.dumps(document).decode().replace("<", "\\u003c"),
    )
    return page.encode()


def write(path: str | os.PathLike[str], document: Object) -> Path:
    file = Path(path).absolute()
    file.parent.mkdir(parents=True, exist_ok=True)
    (Path.write_bytes if document["isMasked"] else write_privately)(file, render(document))
    return file


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")

"""`kubesim trace`."""

from pathlib import Path

import orjson

from ..server.trace import page
from .console import CommandError, Switch, tell
from .remote import Remote


def trace(file: Path, /, *, show_secrets: Switch = False, remote: Remote | None = None) -> None:
    """Write what has happened in the running server to one HTML file, which needs no server and no network.

    Parameters
    ----------
    file
        Where to write. The trace shows more if the server was started with --trace.
    show_secrets
        Do not mask the values of Secrets, and tokens. Only its owner can then read the file.
    """
    arguments = {"title": file.stem.encode(errors="replace").decode(), "show_secrets": show_secrets}
    document = orjson.loads((remote or Remote()).send("trace", orjson.dumps(arguments)))
    try:
        page.write(file, document)
    except OSError as error:
        raise CommandError(f"cannot write {file}: {error.strerror}") from None
    tell(f"wrote {len(document['steps'])} steps to {file}")
    for gap in document["gaps"]:
        tell(f"warning: the trace is cut short: {gap}")

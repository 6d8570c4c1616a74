"""`kubesim snapshot` and `kubesim restore`."""

from pathlib import Path

from ..server.control import snapshot_file
from .console import tell
from .remote import Remote


def snapshot(file: Path, /, *, remote: Remote | None = None) -> None:
    """Save every object of the running server to a file.

    Parameters
    ----------
    file
        Where to write. It holds the Secrets too, so only its owner can read it.
    """
    content = (remote or Remote()).send("snapshot", b"")
    snapshot_file.write(file, content)
    tell(f"saved {len(content.splitlines()) - 1} objects in {file}")


def restore(file: Path, /, *, remote: Remote | None = None) -> None:
    """Make the running server's objects those of a snapshot. Watchers see the difference as events.

    Parameters
    ----------
    file
        What `kubesim snapshot` wrote.
    """
    records, version = snapshot_file.read(file)
    (remote or Remote()).send("restore", snapshot_file.encode(records, version))
    tell(f"restored {len(records)} objects from {file}")

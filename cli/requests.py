"""`kubesim requests`."""

import json
from typing import Annotated

from cyclopts import Parameter

from ..registry.meta.terminal import harmless
from ..server.control.request_log import LoggedRequest
from .console import Switch
from .remote import Remote


def requests(
    *,
    user: str | None = None,
    refused: Switch = False,
    as_json: Annotated[bool, Parameter(name="--json", negative="")] = False,
    clear: Switch = False,
    remote: Remote | None = None,
) -> None:
    """Print the latest requests that the running server has had, oldest first.

    Parameters
    ----------
    user
        Only this user's.
    refused
        Only those that were refused.
    as_json
        One JSON object for each line.
    clear
        Print nothing, and empty the log. `kubesim rbac` starts anew too.
    """
    remote = remote or Remote()
    if clear:
        remote.call("clear_requests")
        return
    for entry in remote.call("requests"):
        if user in (None, entry["user"]) and (entry["status"] >= 400 or not refused):
            print(json.dumps(entry) if as_json else harmless(str(LoggedRequest(**entry)), keep=""))

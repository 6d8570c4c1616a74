"""`kubesim blame`."""

import sys
from typing import Annotated

from cyclopts import Parameter

from ..manifests.loader import load
from ..manifests.ownership.blame import blame_lines
from .console import CommandError, Namespace, show
from .remote import Remote, split_name


def blame(
    subject: Annotated[str, Parameter(name="KIND/NAME", allow_leading_hyphen=True)] = "-",
    /,
    *,
    namespace: Namespace = "default",
    remote: Remote | None = None,
) -> None:
    """Print an object with the managers of each field beside it.

    For any other cluster: kubectl get deployment web -o yaml --show-managed-fields | kubesim blame

    Parameters
    ----------
    subject
        An object on the running server, such as deployment/web. Without it, standard input is read.
    namespace
        The object's namespace.
    """
    if subject != "-":
        kind, name = split_name(subject)
        objects = [(remote or Remote()).call("get", resource=kind, name=name, namespace=namespace)]
    elif sys.stdin.isatty() or not (objects := load(["-"])):
        raise CommandError("give KIND/NAME, or pipe in `kubectl get KIND NAME -o yaml --show-managed-fields`")
    for index, obj in enumerate(objects):
        if index:
            print("---")
        show(blame_lines(obj))

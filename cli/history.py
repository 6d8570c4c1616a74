"""`kubesim history`."""

from typing import Annotated

from cyclopts import Parameter

from ..manifests.ownership.history import history_lines
from .console import Namespace, show
from .remote import Remote, split_name


def history(
    subject: Annotated[str, Parameter(name="KIND/NAME")],
    /,
    *,
    namespace: Namespace = "default",
    remote: Remote | None = None,
) -> None:
    """Show each retained revision of an object as a diff, with the manager that wrote it.

    Parameters
    ----------
    subject
        An object on the running server, such as deployment/web. It may have been deleted.
    namespace
        The object's namespace.
    """
    kind, name = split_name(subject)
    show(history_lines((remote or Remote()).call("history", resource=kind, name=name, namespace=namespace)))

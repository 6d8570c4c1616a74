"""`kubesim rbac`."""

from ..registry.schema.yaml_text import dump_yaml
from .console import tell
from .remote import Remote


def rbac(user: str, /, *, remote: Remote | None = None) -> None:
    """Print the least Roles and ClusterRoles that allow all that a user has asked of the running server.

    Parameters
    ----------
    user
        Such as system:serviceaccount:ops:operator. Refused requests count too.
    """
    roles = (remote or Remote()).call("least_roles", user=user)
    if not roles:
        tell(f"{user} has asked only for what every user may do")
    print("---\n".join(map(dump_yaml, roles)), end="")

"""Which pod a request came from, so that a fault can crash it."""

import orjson

from ...registry.assembly import Registry
from ...registry.meta.objects import Object
from ...registry.meta.users import User, account_of
from ...storage.record import key_of

_POD_NAME = "authentication.kubernetes.io/pod-name"


def sender_of(registry: Registry, user: User) -> Object | None:
    """The pod that the user's token is bound to, if it runs a function or a program."""
    account, names, kubelet = account_of(user.name), user.extra.get(_POD_NAME), registry.kubelet_client.connected
    if not (account and names and kubelet):
        return None
    record = registry.log.get("pods", key_of(account[0], names[0]))
    pod: Object | None = orjson.loads(record.data) if record else None
    return pod if pod and kubelet.runs_code(pod) else None

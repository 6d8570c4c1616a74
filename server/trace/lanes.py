"""Who did something: the test, a client, or a part of the control plane."""

from typing import Literal, NamedTuple

from ...registry.meta.objects import Object
from ...registry.meta.users import ADMIN, account_of
from ..control.request_log import LoggedRequest
from .delta import Edit, Path
from .journal import Call, Write


class Lane(NamedTuple):
    kind: Literal["test", "client", "controller"]
    name: str
    user: str = ""


TEST = Lane("test", "test")
_UNKNOWN = Lane("controller", "not recorded")
_OWN_MANAGERS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet")


def client_lane(request: LoggedRequest) -> Lane:
    """In a test most clients are the admin, so their programs tell them apart."""
    program = readable(request.agent.partition("/")[0])
    account = account_of(request.user)
    user = "" if request.user == ADMIN.name else account[1] if account else readable(request.user)
    return Lane("client", " · ".join(filter(None, (user, program))) or request.user or "unknown", request.user)


def controller_lane(user: str) -> Lane:
    """Each controller has an account of its own. With no user, the API server has written straight to the log."""
    if user.startswith("system:node:"):
        return Lane("controller", "kubelet")
    name = user.rpartition(":")[2].removeprefix("kube-").removesuffix("-controller")
    return Lane("controller", name or "apiserver")


def writer_lane(write: Write, manager: str) -> Lane:
    if isinstance(write.cause, LoggedRequest):
        return client_lane(write.cause)
    if isinstance(write.cause, Call) or write.user == ADMIN.name:
        return TEST
    if write.time is not None:
        return controller_lane(write.user)
    if not manager:
        return _UNKNOWN
    return controller_lane(manager) if manager in _OWN_MANAGERS else TEST  # no request was logged for it


def likely_manager(old: Object | None, new: Object | None, changes: list[Edit]) -> str:
    """For a write that was not recorded: a manager comes to own what it has changed, and its entry is stamped."""
    known = old["metadata"].get("managedFields", ()) if old else ()

    def evidence(entry: Object) -> tuple[bool, bool]:
        return any(_owns(entry.get("fieldsV1", {}), change.path) for change in changes), entry not in known

    entries = [entry for entry in new["metadata"].get("managedFields", ()) if any(evidence(entry))] if new else []
    likeliest: Object = max(entries, key=lambda entry: (evidence(entry), entry.get("time", "")), default={})
    return str(likeliest.get("manager", ""))


def readable(text: str) -> str:
    """A header or a path may hold bytes that are not UTF-8."""
    return text.encode(errors="replace").decode()


def _owns(fields: Object, path: Path) -> bool:
    for step in path:
        if isinstance(step, int) or not fields:
            break
        if f"f:{step}" not in fields:
            return False
        fields = fields[f"f:{step}"]
    return True

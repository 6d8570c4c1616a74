"""What outside clients have asked for, within bounds."""

from collections import deque
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ...registry.meta.objects import Object
from ...registry.meta.users import Access
from .bodies import Bodies, Body

KEPT_REQUESTS = 10_000
KEPT_PERMISSIONS = 50_000
_LONGEST_TEXT = 500


@dataclass(slots=True)
class LoggedRequest:
    """One request of an outside client."""

    time: float  # by the cluster's clock
    user: str = ""  # empty if the credentials were wrong
    verb: str = ""
    group: str = ""
    resource: str = ""  # empty for a path that is no resource, such as discovery
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    path: str = ""
    status: int = 0  # 0 if no answer has been sent
    message: str = ""  # why it was refused
    fault: str = ""  # what was injected
    # For a trace: the User-Agent, and the log's revision when it came and when it was answered.
    agent: str = field(default="", init=False, repr=False, compare=False)
    first_revision: int = field(default=0, init=False, repr=False, compare=False)
    last_revision: int = field(default=0, init=False, repr=False, compare=False)
    _body: Body | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def body(self) -> Any:
        """What a write sent, parsed. None if it sent nothing, was refused unread, or is too old to be kept."""
        return self._body and self._body.parse()

    def describe(self) -> Object:
        """Without the body, which may be a Secret."""
        return {shown.name: getattr(self, shown.name) for shown in fields(self) if shown.init}

    @property
    def summary(self) -> str:
        """Who asked for what."""
        resource = "/".join(filter(None, (self.resource, self.subresource)))
        namespace = "" if self.resource == "namespaces" else self.namespace
        target = f"{resource} {'/'.join(filter(None, (namespace, self.name)))}".strip() or self.path
        return f"{self.verb} {target} by {self.user or 'an unknown user'}"

    def __str__(self) -> str:
        notes = (f": {self.message}" if self.message else "") + (f" [fault: {self.fault}]" if self.fault else "")
        return f"{self.status or '---'} {self.summary}{notes}"


class RequestLog:
    def __init__(self) -> None:
        self.entries: deque[LoggedRequest] = deque(maxlen=KEPT_REQUESTS)
        # Each permission that was needed, once, so that an operator's first list is not forgotten in a long run.
        self._needed: dict[tuple[str, ...], Access] = {}
        self._bodies = Bodies(KEPT_REQUESTS)

    def begin(self, entry: LoggedRequest, access: Access) -> None:
        entry.user, entry.verb = shorten(access.user.name), access.verb
        if len(access.path) > _LONGEST_TEXT:
            entry.path = shorten(access.path)
        else:
            entry.group, entry.resource, entry.subresource = access.group, access.resource, access.subresource
            entry.namespace, entry.name, entry.path = access.namespace, shorten(access.name), access.path
            self._note_need(access)
        if access.verb == "watch":
            entry.status = 200  # for as long as it is open
        self.entries.append(entry)

    def keep_body(self, entry: LoggedRequest, body: Body) -> None:
        entry._body = self._bodies.keep(body)

    def finish(self, entry: LoggedRequest, access: Access, status: int) -> None:
        entry.status = status
        if access.verb == "create":  # the name came with the body
            entry.name = shorten(access.name)
        elif status == 201:  # an update or an apply that creates needs both permissions
            self._note_need(replace(access, verb="create"))

    def _note_need(self, access: Access) -> None:
        if len(self._needed) < KEPT_PERMISSIONS:
            what = (access.group, access.resource, access.subresource) if access.resource else (access.path,)
            self._needed.setdefault((access.user.name, access.verb, access.namespace, *what), access)

    def needs_of(self, user: str) -> list[Access]:
        return [access for access in self._needed.values() if access.user.name == user]

    def users(self) -> list[str]:
        return sorted({access.user.name for access in self._needed.values()} - {""})

    def clear(self) -> None:
        self.entries.clear()
        self._needed.clear()


def shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."

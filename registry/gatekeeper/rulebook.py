"""The stored mutators, providers and templates of one cluster, and their status."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from ..egress.dialer import Dialer
from ..meta.objects import Object, dig
from ..meta.tasks import Spawn
from ..rest.client import Client
from ..rest.informer import InformerFactory
from .errors import MutationError
from .kinds import KINDS, Kind, MutatorId
from .status import pod_status, write_status

if TYPE_CHECKING:
    from .system import Rule, System


class Rulebook:
    """A rule is in force as soon as its write is committed."""

    def __init__(self, informer: InformerFactory, client: Client, dialer: Dialer, spawn: Spawn) -> None:
        self._client = client
        self._dialer = dialer
        self._spawn = spawn
        self._informers = {kind: informer(kind.storage) for kind in KINDS}
        self._read: dict[tuple[str, int], Rule | MutationError] = {}  # by uid and generation
        self._report_is_due = False
        self.empty = not self._stored()
        for each in self._informers.values():
            each.observers.append(self._changed)

    @cached_property
    def system(self) -> "System":
        from .system import System

        self._read = {_version(obj): self._rule(obj) for _, obj in self._stored()}
        rules = ((obj["metadata"]["name"], self._rule(obj)) for _, obj in self._stored())
        return System(
            ((name, rule) for name, rule in rules if not isinstance(rule, MutationError)), lambda: self._dialer
        )

    def _stored(self) -> list[tuple[Kind, Object]]:
        return [(kind, obj) for kind, each in self._informers.items() for obj in each.all()]

    def _rule(self, obj: Object) -> "Rule | MutationError":
        from .system import read_rule

        try:
            return self._read.get(_version(obj)) or read_rule(obj)
        except MutationError as error:
            return error

    def _changed(self, old: Object | None, new: Object | None) -> None:
        if not (old and new and old.get("spec") == new.get("spec")):
            self.__dict__.pop("system", None)
            self._read.pop(_version(old or new or {}), None)  # a restored snapshot may reuse a generation
        self.empty = not any(each.objects for each in self._informers.values())
        if not self._report_is_due:
            self._report_is_due = True
            self._spawn(self._report())

    async def _report(self) -> None:
        """One change can begin or end a conflict for many, so every status is looked at."""
        self._report_is_due = False
        for kind, obj in self._stored():
            if obj.get("status") != self._status(kind, obj):
                await write_status(self._client, kind.storage, obj, partial(self._status, kind))

    def _status(self, kind: Kind, obj: Object) -> Object:
        meta, (uid_field, working_field) = obj["metadata"], kind.status_fields
        entry = pod_status(obj, uid_field, "mutation-webhook")
        conflict = self.system.conflicts.get(MutatorId(kind.group, kind.name, "", meta["name"]))
        if isinstance(rule := self._rule(obj), MutationError):
            entry["errors"] = [{"message": str(rule)}]
        elif conflict:
            entry["errors"] = [{"type": "ErrConflictingSchema", "message": conflict}]
        elif kind.name == "ExpansionTemplate" and (cycle := self.system.cycles.get(meta["name"])):
            entry["errors"] = [{"message": cycle}]
        elif working_field:
            entry[working_field] = True
        return {"byPod": [entry]}


def _version(obj: Object) -> tuple[str, int]:
    return dig(obj, "metadata", "uid"), dig(obj, "metadata", "generation")

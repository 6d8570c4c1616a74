"""Judges what is already stored, and writes the violations into the constraints' statuses."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress

from ....storage.log import ALL_RESOURCES, Log
from ....storage.record import Change
from ...catalog.catalog import Catalog
from ...catalog.resource import Resource
from ...meta.clock import Clock, Timer
from ...meta.errors import ApiError
from ...meta.objects import Object
from ...meta.tasks import Spawn
from ...rest.client import Client
from ...rest.informer import InformerFactory
from ..config import excludes
from ..errors import RuleError
from ..kinds import CONSTRAINTS
from ..mutable import Gvk, Mutable, metadata_text
from ..rego.engine import OVERRAN
from ..status import write_status
from .actions import AUDIT
from .constraint import Constraint
from .inventory import namespace_of
from .judge import Judge
from .library import Library
from .publisher import status_in
from .review import Review, Violation

INTERVAL = 60
MAX_LISTED = 20
MAX_MESSAGE = 256
_ORDER = ("group", "version", "kind", "namespace", "name", "message", "enforcementAction")


class Audit:
    """A constraint is audited when it or its template changes, and all are a minute after anything else has."""

    def __init__(
        self,
        library: Library,
        judge: Callable[[str, list[Constraint]], Judge],
        *,
        log: Log,
        catalog: Catalog,
        client: Client,
        informer: InformerFactory,
        clock: Clock,
        spawn: Spawn,
    ) -> None:
        self._library, self._judge = library, judge
        self._log, self._catalog, self._client, self._informer = log, catalog, client, informer
        self._clock, self._spawn = clock, spawn
        self._audited: set[Constraint] = set()
        self._auditing = asyncio.Lock()
        self._timer: Timer | None = None
        log.listen(ALL_RESOURCES, self._changed)

    async def catch_up(self) -> None:
        async with self._auditing:
            constraints = await self._library.in_force()
            due, self._audited = [each for each in constraints if each not in self._audited], set(constraints)
            for constraint in due:
                await self._report(constraint, await self._violations(constraint))

    def _changed(self, change: Change) -> None:
        if self._audited and not self._timer and not change.resource.endswith(CONSTRAINTS):
            self._timer = self._clock.call_later(INTERVAL, self._expire)

    def _expire(self) -> None:
        self._timer, self._audited = None, set()
        self._spawn(self.catch_up())

    async def _violations(self, constraint: Constraint) -> list[Object]:
        judge, listed = self._judge(AUDIT, [constraint]), list[Object]()
        for resource in self._resources(constraint, judge):
            for subject in await self._subjects(resource):
                with suppress(RuleError):  # an object that cannot be expanded is passed over
                    found = await judge.review(Review.of_object(subject))
                    listed += (_entry(subject, violation) for violation in found)
                    if any(violation.message.endswith(OVERRAN) for violation in found):
                        return listed
            await asyncio.sleep(0)
        return listed

    def _resources(self, constraint: Constraint, judge: Judge) -> Iterator[Resource]:
        for resource in self._catalog.stored() if constraint.applies_at(AUDIT) else ():
            gvk = Gvk(resource.group, resource.version, resource.kind)
            expands = any(template.applies_to(gvk) for template in judge.system.templates.values())
            if self._log.count(resource.storage) and (expands or constraint.match.lists(gvk)):
                yield resource

    async def _subjects(self, resource: Resource) -> list[Mutable]:
        try:
            objects = await resource.load(list(self._log.records(resource.storage)))
        except ApiError:  # its conversion webhook fails
            return []
        namespaces = self._informer("namespaces")
        included = (obj for obj in objects if not excludes(self._informer, "audit", namespace_of(obj)))
        return [Mutable(obj, namespaces.get("", metadata_text(obj, "namespace"))) for obj in included]

    async def _report(self, constraint: Constraint, violations: list[Object]) -> None:
        violations.sort(key=lambda entry: [entry.get(field, "") for field in _ORDER])
        results = {"auditTimestamp": self._clock.timestamp(), "totalViolations": len(violations)}
        if violations:
            results["violations"] = violations[:MAX_LISTED]

        def status_of(current: Object) -> Object:
            return {name: value for name, value in status_in(current).items() if name != "violations"} | results

        await write_status(self._client, constraint.template.definition["metadata"]["name"], constraint.obj, status_of)


def _entry(subject: Mutable, violation: Violation) -> Object:
    message = violation.message
    if len(encoded := message.encode()) > MAX_MESSAGE:
        message = encoded[: MAX_MESSAGE - 3].decode(errors="replace") + "..."
    optional = {"namespace": metadata_text(subject.obj, "namespace"), "enforcementActions": [*violation.scoped_actions]}
    return (
        subject.gvk._asdict()
        | {"name": metadata_text(subject.obj, "name"), "message": message, "enforcementAction": violation.action}
        | {name: value for name, value in optional.items() if value}
    )

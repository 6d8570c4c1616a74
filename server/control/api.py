"""The controls of one cluster. Python calls them directly, and the command line through `routes`."""

from typing import TYPE_CHECKING, Any

import orjson

from ...controllers.manager import Manager
from ...registry.assembly import Registry
from ...registry.catalog.stored_version import check_can_open
from ...registry.gocompat.text import quote
from ...registry.meta import errors
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.meta.users import ADMIN, AUTHENTICATED, Access, User
from ...registry.rest.client import Client
from ...storage.record import key_of
from ..resource_api import ResourceApi
from . import snapshot
from .faults import Chaos, Faults, FixedFault
from .pods import PodControls
from .request_log import RequestLog
from .snapshot import Snapshot

if TYPE_CHECKING:
    from .rules import ChaosRule, FaultRule

MAX_ADVANCE_SECONDS = 100 * 365 * 86400
_ANYONE = User("", groups=(AUTHENTICATED,))


class ControlApi:
    def __init__(
        self, registry: Registry, controllers: Manager, resources: ResourceApi, faults: Faults, requests: RequestLog
    ) -> None:
        self._controllers = controllers
        self.pods = PodControls(controllers.parts)
        self._resources = resources
        self._registry = registry
        self._log = registry.log
        self._faults = faults
        self._requests = requests

    # Faults

    async def fail(self, rule: "FaultRule") -> int:
        from .matchable import check_requests

        check_requests(rule, self._registry.catalog)
        return self._faults.add(FixedFault(rule, self._registry))

    async def chaos(self, rule: "ChaosRule") -> int:
        from .matchable import check_requests

        check_requests(rule, self._registry.catalog)
        return self._faults.add(Chaos(rule, self._registry.catalog))

    async def faults(self) -> list[Object]:
        return [{"number": n, **fault.describe()} for n, fault in self._faults.by_number.items() if fault.active]

    async def clear_faults(self, number: int | None = None) -> None:
        if number is None:
            self._faults.by_number.clear()
        elif self._faults.by_number.pop(number, None) is None:
            raise ApiError(404, "NotFound", f"there is no fault number {number}")

    async def drop_watches(self, resource: str | None = None, user: str | None = None, expired: bool = False) -> int:
        """End open watches, with a 410 if `expired`, and return how many there were."""
        found = None if resource is None else self._registry.catalog.named(resource)
        if found and "watch" not in found.facts["verbs"]:
            raise ValueError(f"{found.qualified} cannot be watched")
        storage = found and found.storage
        chosen = [
            stream
            for stream in self._resources.streams
            if storage in (None, stream.request.endpoint.resource.storage) and user in (None, stream.request.user.name)
        ]
        for stream in chosen:
            stream.watch.end(errors.expired("too old resource version") if expired else None)
        return len(chosen)

    async def compact(self) -> None:
        """Forget all older revisions, so that a watch or a page from one of them gets 410."""
        self._log.history.forget(self._log.revision)

    # Snapshots

    async def snapshot(self) -> Snapshot:
        return Snapshot.of(self._log, self._registry.features.version)

    async def restore(self, saved: Snapshot) -> None:
        check_can_open(saved.kubernetes_version, self._registry.features.version, "the snapshot")
        async with self._controllers.paused():
            await snapshot.restore(self._log, saved)
            await self._registry.upgrade_from(saved.kubernetes_version)

    # Time

    async def now(self) -> float:
        return self._registry.clock.now()

    async def settle(self, timeout: float = 60) -> None:
        """Return once no controller has work that is due, or raise a TimeoutError that names the busy ones."""
        await self._controllers.settle(timeout)

    async def advance(self, seconds: float) -> None:
        if not 0 <= seconds <= MAX_ADVANCE_SECONDS - self._registry.clock.offset:
            raise ValueError("the clock moves only forward, and by 100 years at most")
        await self._controllers.advance(seconds)

    # What has happened

    async def requests(self) -> list[Object]:
        return [entry.describe() for entry in self._requests.entries]

    async def clear_requests(self) -> None:
        self._requests.clear()

    async def least_roles(self, user: str) -> list[Object]:
        """The least Roles and ClusterRoles that allow all that the user has asked for."""
        from ...registry.auth.least import least_roles

        needs = self._requests.needs_of(user)
        if not needs:
            seen = ", ".join(self._requests.users()) or "nobody"
            raise ApiError(404, "NotFound", f"no request from {quote(user)} has been seen; there were some from {seen}")
        return least_roles(user, (need for need in needs if not self._open_to_all(need)))

    def _open_to_all(self, need: Access) -> bool:
        where = (need.group, need.version, need.resource, need.subresource, need.namespace, need.name, need.path)
        return self._registry.authorizer.allows(Access(_ANYONE, need.verb, *where))

    async def get(self, resource: str, name: str, namespace: str = "default") -> Object:
        return await Client(self._registry.catalog, ADMIN, "").get(resource, namespace, name)

    async def history(self, resource: str, name: str, namespace: str = "default") -> list[tuple[int, Any]]:
        """Each retained revision with the object, which is None for a deletion."""
        found, history = self._registry.catalog.named(resource), self._log.history
        key = key_of(namespace if found.namespaced else "", name)
        changes = [
            change for change in history.since(found.storage, history.oldest(found.storage)) if change.key == key
        ]
        oldest = changes[0].before if changes else self._log.get(found.storage, key)
        states = [(change.revision, change.after) for change in changes]
        if oldest:
            states.insert(0, (oldest.revision, oldest))
        if not states:
            raise errors.not_found(found.qualified, name)
        return [(revision, record and orjson.loads(record.data)) for revision, record in states]

"""One APIService that names a Service: whether it is available, and what is known of its API."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ...registry.assembly import Registry
from ...registry.bootstrap.api_services import API_SERVICES
from ...registry.egress.dialer import Answer, DialError
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, condition_of, labels_of
from ...registry.meta.users import User
from ...registry.rest.self_reporting import lacks_condition
from ..discovery import RemoteVersion
from .availability import FAILED_CHECK, PASSED, SIMULATED, discovery_check, fault_of_service
from .documents import fetch_openapi_url, fetch_resources
from .extension_server import ExtensionServer

_METRICS = "metrics.k8s.io"
# Nothing tells when a server starts or stops listening, so it is asked again after these times of the wall clock.
_FIRST_RETRY, _LAST_RETRY, _RESYNC = 0.05, 5.0, 30.0


class RemoteApi:
    def __init__(self, name: str, server: ExtensionServer, registry: Registry, changed: Callable[[], None]) -> None:
        self.server = server
        self.condition: Object = {}
        self.openapi_url: str | None = None
        self.has_answered = False
        self._name = name
        self._registry = registry
        self._changed = changed
        self._resources: list[Object] | None = None  # None while they cannot be fetched
        self._is_due = self._is_checking = self._is_closed = False
        self._retry = _FIRST_RETRY
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_available(self) -> bool:
        return self.condition is PASSED

    @property
    def is_simulated(self) -> bool:
        """kubesim's own metrics are served until a real server takes over."""
        spec = self.server.spec
        is_served = spec["group"] == _METRICS and self._registry.catalog.at(_METRICS, spec["version"], "pods")
        return bool(is_served) and not self.has_answered

    def listing(self) -> RemoteVersion | None:
        """A version that is listed and does not answer breaks clients, and a scripted pod will never answer."""
        if not self.has_answered and (self.is_simulated or not self.condition or self._selects_pods()):
            return None
        spec = self.server.spec
        priorities = spec["groupPriorityMinimum"], spec["versionPriority"]
        return RemoteVersion(spec["group"], spec["version"], *priorities, self._resources)

    async def get(self, path: str, user: User) -> Answer:
        """For a controller. Raises DialError."""
        if not self.is_available:
            raise DialError("service unavailable")
        return await self.server.get(path, user=user)

    def wake(self) -> None:
        self._is_due, self._retry = True, _FIRST_RETRY
        self._start_checking()

    def close(self) -> None:
        self._is_closed = True
        if self._timer:
            self._timer.cancel()

    def _start_checking(self) -> None:
        if self._timer:
            self._timer.cancel()
        if not (self._is_checking or self._is_closed):
            self._is_checking = self._is_due = True
            self._registry.spawn(self._keep_checking())

    async def _keep_checking(self) -> None:
        try:
            while self._is_due and not self._is_closed:
                self._is_due = False
                await self._check()
        finally:
            self._is_checking = False
        if not self._is_closed:
            is_awaited = self.condition["reason"] in (FAILED_CHECK, SIMULATED["reason"])
            delay, self._retry = self._retry if is_awaited else _RESYNC, min(2 * self._retry, _LAST_RETRY)
            self._timer = asyncio.get_running_loop().call_later(delay, self._start_checking)

    async def _check(self) -> None:
        condition = self._fault_of_service() or await discovery_check(self.server)
        if condition is PASSED:
            self._resources, self.openapi_url = await fetch_resources(self.server), await fetch_openapi_url(self.server)
            self.has_answered, self._retry = True, _FIRST_RETRY
        else:
            self._resources = self.openapi_url = None
        self.condition = SIMULATED if condition["reason"] == FAILED_CHECK and self.is_simulated else condition
        self._changed()
        await self._report()

    def _service(self) -> Object | None:
        reference = self.server.spec["service"]
        return self._registry.informer("services").get(reference["namespace"], reference["name"])

    def _fault_of_service(self) -> Object | None:
        reference = self.server.spec["service"]
        if self._registry.dialer.is_mapped(reference):
            return None
        return fault_of_service(reference, self._service(), self._registry.service_resolver)

    def _selects_pods(self) -> bool:
        service = self._service()
        if not (selector := service and service["spec"].get("selector")):
            return False
        pods = self._registry.informer("pods").in_namespace(self.server.spec["service"]["namespace"])
        return any(selector.items() <= labels_of(pod).items() for pod in pods)

    async def _report(self) -> None:
        stored = self._registry.informer(API_SERVICES).get("", self._name)
        if self._is_closed or stored is None or not lacks_condition(stored, self.condition):
            return
        last = condition_of(stored, "Available") or {}
        since = last.get("lastTransitionTime") if last.get("status") == self.condition["status"] else None
        others = [found for found in stored["status"].get("conditions", ()) if found is not last]
        conditions = [*others, self.condition | {"lastTransitionTime": since or self._registry.clock.timestamp()}]
        with suppress(ApiError):  # a write that won wakes this again, and so does the timer
            await self._registry.client.update(API_SERVICES, stored | {"status": {"conditions": conditions}}, "status")

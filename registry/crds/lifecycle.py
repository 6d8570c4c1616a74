"""What the API server itself does for definitions: accept their names, and delete their objects before they go."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ...storage.errors import Outdated
from ...storage.log import Log
from ...storage.record import Change
from ..catalog.catalog import Catalog
from ..meta.clock import Clock
from ..meta.errors import ApiError
from ..meta.objects import Object, condition_of, dig
from ..meta.tasks import Spawn
from ..rest import deletion, records
from ..rest.client import server_client
from ..rest.resources import handler_of, store_of
from .definition import CLEANUP_FINALIZER, DEFINITIONS, Definition
from .resource import Family
from .serving import Serving
from .status import condition, wanted_status, with_conditions

_RETRY_SECONDS = 5
_IN_PROGRESS = condition("Terminating", True, "InstanceDeletionInProgress", "CustomResource deletion is in progress")
_COMPLETED = condition("Terminating", False, "InstanceDeletionCompleted", "removed all instances")
_NEVER_SERVED = condition("Terminating", False, "NeverEstablished", "resource was never established")
_OVERLAPPING = condition(
    "Terminating", False, "OverlappingBuiltInResource", "instances overlap with built-in resources in storage"
)


class Lifecycle:
    def __init__(self, serving: Serving, log: Log, clock: Clock, catalog: Catalog, spawn: Spawn) -> None:
        self._log = log
        self._clock = clock
        self._catalog = catalog
        self._spawn = spawn
        self._serving = serving
        self._naming = asyncio.Lock()  # or two definitions could both take one name
        self._unsettled: dict[str, None] = {}  # those that have changed, and those that wait for a name to be free
        self._cleaning: dict[str, bool] = {}  # by name: whether the running task must look again
        self._waiting: dict[str, Callable[[], None]] = {}  # by name: how to stop listening for the last object

    def wake(self, name: str) -> None:
        """After any change to a definition."""
        self._unsettled[name] = None
        if not self._naming.locked() and self._next_status():
            self._spawn(self.update_statuses())
        if name in self._waiting or _is_leaving(self._serving.stored.get(name)):
            self._start_cleanup(name)

    async def update_statuses(self) -> None:
        async with self._naming:
            while pending := self._next_status():
                await self._write(*pending)

    def _next_status(self) -> tuple[Definition, Object] | None:
        stored, now = self._serving.stored, self._clock.timestamp()
        for name in list(self._unsettled):
            definition = stored.get(name)
            if (
                definition
                and (status := wanted_status(definition, stored.values(), now)) != definition.outline["status"]
            ):
                return definition, status
            if definition is None or definition.names == definition.spec["names"]:
                del self._unsettled[name]
        return None

    def _start_cleanup(self, name: str) -> None:
        if name not in self._cleaning:
            self._spawn(self._keep_cleaning(name))
        self._cleaning[name] = True

    async def _keep_cleaning(self, name: str) -> None:
        try:
            while self._cleaning[name]:
                self._cleaning[name] = False
                if stop_waiting := self._waiting.pop(name, None):
                    stop_waiting()
                definition = self._serving.stored.get(name)
                if definition and _is_leaving(definition):
                    await self._clean(definition)
        finally:
            del self._cleaning[name]

    async def _clean(self, definition: Definition) -> None:
        """One step. Each write to the definition brings the next."""
        family = self._serving.families.get(definition.name)
        if dig(condition_of(definition.outline, "Terminating"), "reason") == "InstanceDeletionPending":
            await self._report(definition, _IN_PROGRESS)
        elif self._serving.overlaps_builtin(definition):
            await self._report(definition, _OVERLAPPING)
        elif family is None or not definition.holds("Established"):
            await self._report(definition, _NEVER_SERVED)
        else:
            await self._empty(definition, family)

    async def _empty(self, definition: Definition, family: Family) -> None:
        name = definition.name

        def on_object(change: Change) -> None:
            if change.before is None or not self._log.count(name):
                self._start_cleanup(name)

        try:
            await self._delete_objects(family)
        except ApiError as error:
            why = f"could not issue all deletes: {error}"
            await self._report(definition, condition("Terminating", True, "InstanceDeletionFailed", why))
            self._waiting[name] = self._clock.call_later(_RETRY_SECONDS, lambda: self.wake(name)).cancel
            return
        if self._log.count(name):
            self._waiting[name] = self._log.listen(name, on_object)
        else:
            await self._report(definition, _COMPLETED)

    async def _delete_objects(self, family: Family) -> None:
        resource, log = family.stored_resource, self._log
        await log.flush()  # a create may have been let in just before the definition was marked
        for record in sorted(log.records(resource.storage), key=lambda record: record.key):
            namespace, _, name = record.key.rpartition("/")
            try:
                await deletion.delete(
                    store_of(resource), server_client(self._catalog).request(resource, namespace, name), admit=False
                )
            except ApiError as error:
                if error.code != 404:
                    raise

    async def _report(self, definition: Definition, terminating: Object) -> None:
        status = with_conditions(definition.outline["status"], [terminating], self._clock.timestamp())
        released = terminating["status"] == "False"
        if released or status != definition.outline["status"]:
            await self._write(definition, status, released)

    async def _write(self, definition: Definition, status: Object, released: bool = False) -> None:
        """As a write to /status would, but without a look at the schemas. A write that lost a race is dropped."""
        log, resource = self._log, self._catalog.named(DEFINITIONS)
        record = log.get(DEFINITIONS, definition.name)
        if record is None or record.revision != definition.revision:
            return
        crd, endpoint = definition.load(), resource.endpoints["status"]
        live = endpoint.codec.shape(crd | {"spec": {}})
        new = endpoint.codec.shape(live | {"status": status})
        meta = new["metadata"]
        if released:
            meta["finalizers"].remove(CLEANUP_FINALIZER)
        meta["managedFields"] = handler_of(endpoint).field_manager.update(
            live, new, "kube-apiserver", self._clock.timestamp()
        )
        build = records.builder(resource, endpoint.codec.shape(new) | {"spec": crd["spec"]})
        with suppress(Outdated):
            await log.write(DEFINITIONS, record.key, record, None if released and not meta["finalizers"] else build)


def _is_leaving(definition: Definition | None) -> bool:
    meta = definition.outline["metadata"] if definition else {}
    return "deletionTimestamp" in meta and CLEANUP_FINALIZER in meta.get("finalizers", ())

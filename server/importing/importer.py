"""Puts a dump into a new cluster, while the controllers wait."""

import asyncio
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ...controllers import imported
from ...controllers.manager import Manager, NotSettled
from ...registry.assembly import Registry
from ...registry.catalog.settings import SettingError
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, dig
from ...registry.rest import records
from ...storage.log import Edit
from .dump import Dump, is_the_servers_own
from .stand_ins import namespace_named, stand_ins
from .writer import commit, edit_for

_DEFINITIONS = ("CustomResourceDefinition", "ConstraintTemplate")
_WAITING_OUTCOMES = {
    "CrashLoopBackOff": "CrashLoopBackOff",
    "ImagePullBackOff": "ImagePullBackOff",
    "ErrImagePull": "ImagePullBackOff",
}
_MOST_NAMED = 5


async def import_dump(dump: Dump, registry: Registry, controllers: Manager) -> list[str]:
    """Returns a line for each group of objects that was skipped. Raises SettingError."""
    if not registry.fresh:
        if registry.log.get("configmaps", f"{imported.NAMESPACE}/{imported.NAME}"):
            return []
        raise SettingError("a dump is imported into a new cluster, not into that of a data file or a snapshot")
    if len(dump.objects) > registry.settings.max_objects:
        raise SettingError(f"the dump has {len(dump.objects)} objects, which is more than --max-objects allows")
    importer = _Importer(registry)
    async with controllers.paused():
        await importer.run([obj for obj in dump.objects if not _is_made_here(obj)])
    with suppress(NotSettled):  # a busy cluster is served all the same
        await controllers.settle()
    return [_skipped_line(kind, why, names) for (kind, why), names in importer.skipped.items()]


class _Importer:
    def __init__(self, registry: Registry) -> None:
        self.skipped: defaultdict[tuple[str, str], list[str]] = defaultdict(list)  # names, by kind and reason
        self._registry = registry
        self._stored: list[Object] = []
        self._namespaces: set[str] = set()

    async def run(self, objects: list[Object]) -> None:
        await self._define([obj for obj in objects if obj["kind"] in _DEFINITIONS])
        if any(obj["kind"] == "StorageClass" for obj in objects):
            await self._drop("storageclasses.storage.k8s.io")
        await self._store(obj for obj in objects if obj["kind"] not in _DEFINITIONS)
        await self._fill_in(map(namespace_named, sorted(self._namespaces - {""})))
        await self._fill_in(list(stand_ins(self._registry)))
        await commit(self._registry, [self._ledger()])

    async def _define(self, definitions: list[Object]) -> None:
        """Returns once their kinds are served."""
        await self._store(definitions)
        if any(obj["kind"] == "ConstraintTemplate" for obj in definitions):
            self._registry.constraints()  # which admission would have started
        while tasks := self._registry.tasks.running:
            await asyncio.wait(tasks)

    async def _store(self, objects: Iterable[Object]) -> None:
        edits = []
        for obj in objects:
            try:
                self._refuse_calls_out(obj)
                edits.append(await edit_for(self._registry, obj))
            except ApiError as error:
                self.skipped[obj["kind"], str(error)].append(_name_of(obj))
            else:
                self._stored.append(obj)
                self._namespaces.add(edits[-1].key.rpartition("/")[0])
        await commit(self._registry, edits)

    def _refuse_calls_out(self, obj: Object) -> None:
        if any(_urls_in(obj)):
            raise ApiError(403, "Forbidden", "it names a URL, which a copy must not call unless you load it yourself")
        service = dig(obj, "spec", "service") if obj["kind"] == "APIService" else None
        if service and f"{dig(service, 'namespace')}/{dig(service, 'name')}" not in self._registry.settings.services:
            raise ApiError(503, "ServiceUnavailable", "its server does not run here; map it with --service")

    async def _drop(self, resource: str) -> None:
        log = self._registry.log
        await log.write_together(lambda: [Edit(resource, record.key, None) for record in log.records(resource)])

    async def _fill_in(self, objects: Iterable[Object]) -> None:
        edits = []
        for obj in {(obj["kind"], records.key_for(obj)): obj for obj in objects}.values():
            with suppress(ApiError):
                edits.append(await edit_for(self._registry, obj))
        await commit(self._registry, [edit for edit in edits if not self._registry.log.get(edit.resource, edit.key)])

    def _ledger(self) -> Edit:
        uids = {dig(obj, "metadata", "uid") for obj in self._stored}
        owners = (owner for obj in self._stored for owner in obj["metadata"].get("ownerReferences") or ())
        absent = {imported.owner_key(owner["uid"]): owner["name"] for owner in owners if owner["uid"] not in uids}
        outcomes = dict(entry for pod in self._registry.informer("pods").all() for entry in _outcomes(pod))
        meta = {"name": imported.NAME, "namespace": imported.NAMESPACE, "uid": str(uuid.uuid4())}
        meta |= {"resourceVersion": "", "creationTimestamp": self._registry.clock.timestamp()}
        resource = self._registry.catalog.named("configmaps")
        ledger = resource.endpoints[""].codec.shape({"metadata": meta, "data": absent | outcomes})
        return Edit(resource.storage, records.key_for(ledger), records.builder(resource, ledger))


def _is_made_here(obj: Object) -> bool:
    """These describe the API server itself."""
    if obj["kind"] == "APIService":
        return not dig(obj, "spec", "service")
    return obj["kind"] in ("Endpoints", "EndpointSlice") and is_the_servers_own(obj)


def _urls_in(obj: Object) -> Iterator[object]:
    if obj["kind"].endswith("WebhookConfiguration") and isinstance(obj.get("webhooks"), list):
        yield from (dig(webhook, "clientConfig", "url") for webhook in obj["webhooks"])
    elif obj["kind"] == "CustomResourceDefinition":
        yield dig(obj, "spec", "conversion", "webhook", "clientConfig", "url")
    elif obj["apiVersion"].startswith("externaldata.gatekeeper.sh/"):
        yield dig(obj, "spec", "url")


def _outcomes(pod: Object) -> Iterator[tuple[str, str]]:
    """Of the containers that are doing something else than they would by default."""
    statuses = {status["name"]: status for status in pod["status"].get("containerStatuses", ())}
    for container in pod["spec"]["containers"]:
        status = statuses.get(container["name"], {})
        outcome = _WAITING_OUTCOMES.get(dig(status, "state", "waiting", "reason"))
        if dig(status, "state", "running") is not None:
            is_usual = status["ready"] and pod["spec"]["restartPolicy"] == "Always"
            outcome = None if is_usual else "Running" if status["ready"] else "NotReady"
        if outcome:
            yield imported.container_key(pod, container["name"]), f"{outcome} {container['image']}"


def _name_of(obj: Object) -> str:
    return "/".join(str(part) for field in ("namespace", "name") if (part := dig(obj, "metadata", field)))


def _skipped_line(kind: str, why: str, names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return f"not imported: {kind} {', '.join(names[:_MOST_NAMED])}{more}: {why}"

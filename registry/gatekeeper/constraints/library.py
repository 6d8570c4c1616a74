"""The stored templates and constraints of one cluster, compiled."""

import asyncio
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ...catalog.catalog import Catalog
from ...meta.objects import Object
from ...rest.informer import InformerFactory
from ..errors import NoEngine, RuleError
from ..kinds import CONSTRAINTS, TEMPLATE
from .constraint import Constraint, Policy
from .template import Languages, Template


@dataclass
class Entry:
    """One template and its constraints. After an update that does not compile, its last policy stays in force."""

    obj: Object
    working: tuple[Template, Policy] | None = None
    error: Object | None = None  # as in its status
    constraints: dict[str, tuple[Object, Constraint | RuleError]] = field(default_factory=dict)

    @property
    def storage(self) -> str:
        """That of its constraints, which is also the name of their definition."""
        return f"{self.obj['metadata']['name']}.{CONSTRAINTS}"


class Library:
    def __init__(
        self, informer: InformerFactory, catalog: Catalog, languages: Languages, on_change: Callable[[], None]
    ) -> None:
        self._informer = informer
        self._catalog = catalog
        self._languages = languages
        self._on_change = on_change
        self._entries: dict[str, Entry] = {}  # by uid
        self._in_force: list[Constraint] = []
        self._reading = asyncio.Lock()
        self._is_stale = True

    async def entries(self) -> list[Entry]:
        await self._refresh()
        return list(self._entries.values())

    async def in_force(self) -> list[Constraint]:
        await self._refresh()
        return self._in_force

    async def _refresh(self) -> None:
        async with self._reading:
            while self._is_stale:
                self._is_stale = False
                try:
                    await self._read()
                except asyncio.CancelledError:
                    self._is_stale = True
                    raise

    async def _read(self) -> None:
        stored = [obj for obj in self._watched(TEMPLATE.storage) if "deletionTimestamp" not in obj["metadata"]]
        self._entries = {obj["metadata"]["uid"]: await self._entry(obj) for obj in stored}
        for entry in self._entries.values():
            objects = self._watched(entry.storage) if entry.working else ()
            entry.constraints = {obj["metadata"]["uid"]: (obj, _constraint(obj, entry)) for obj in objects}
        read = (found for entry in self._entries.values() for _, found in entry.constraints.values())
        self._in_force = [found for found in read if isinstance(found, Constraint)]

    async def _entry(self, obj: Object) -> Entry:
        last = self._entries.get(obj["metadata"]["uid"]) or Entry({})
        if _essence(last.obj) == _essence(obj):
            return Entry(obj, last.working, last.error, last.constraints)
        try:
            template = Template(obj, self._catalog)
        except RuleError as error:
            return Entry(obj, last.working, {"code": "create_error", "message": str(error)})
        try:
            return Entry(obj, (template, await template.compile(self._languages)))
        except RuleError as error:
            if isinstance(error, NoEngine):  # it came in a data file or a snapshot, so nobody was refused
                logging.getLogger("kubesim").warning("%s is not enforced: %s", template.kind, error)
            return Entry(obj, last.working, {"code": "ingest_error", "message": f"Could not ingest Rego: {error}"})

    def _watched(self, resource: str) -> Collection[Object]:
        informer = self._informer(resource)
        if self._changed not in informer.observers:
            informer.observers.append(self._changed)
        return informer.all()

    def _changed(self, old: Object | None, new: Object | None) -> None:
        if not (old and new and _essence(old) == _essence(new)):
            self._is_stale = True
            self._on_change()


def _essence(obj: Object) -> object:
    """All that matters of an object; writing its status changes none of it."""
    meta = obj.get("metadata", {})
    return obj.get("spec"), [meta.get(name) for name in ("uid", "labels", "annotations", "deletionTimestamp")]


def _constraint(obj: Object, entry: Entry) -> Constraint | RuleError:
    assert entry.working
    if (known := entry.constraints.get(obj["metadata"]["uid"])) and _essence(known[0]) == _essence(obj):
        return known[1]
    try:
        return Constraint(obj, *entry.working)
    except RuleError as error:
        return error

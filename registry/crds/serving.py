"""Keeps the catalog in step with the stored definitions. Until one is used, little else here is imported."""

from collections.abc import Callable, Iterable

from ...storage.record import Change
from ..catalog.catalog import Catalog
from ..egress.dialer import Dialer
from ..rest.backend import Backend
from .definition import DEFINITIONS, Definition
from .resource import CustomResource, Family


class Serving:
    def __init__(self, backend: Backend, catalog: Catalog, dialer: Dialer, on_change: Callable[[str], None]) -> None:
        self.stored: dict[str, Definition] = {}
        self.families: dict[str, Family] = {}
        self._backend = backend
        self._catalog = catalog
        self._dialer = dialer
        self._tend = on_change
        self._unstored: dict[str, Definition] = {}

    def add_unstored(self, definitions: Iterable[Definition]) -> None:
        """Serve definitions that are not stored. A stored one of the same name stands in for as long as it exists."""
        for definition in definitions:
            self._unstored[definition.name] = definition
            self._serve(definition.name)

    def follow_log(self) -> None:
        log = self._backend.log
        log.listen(DEFINITIONS, self._on_change)
        for record in log.records(DEFINITIONS):
            self.stored[record.key] = Definition.stored_in(record)
            self._serve(record.key)
        for name in self.stored:
            self._tend(name)

    def _on_change(self, change: Change) -> None:
        if change.after:
            self.stored[change.key] = Definition.stored_in(change.after)
        else:
            del self.stored[change.key]
        self._serve(change.key)
        self._tend(change.key)

    def _serve(self, name: str) -> None:
        catalog, old, definition = self._catalog, self.families.pop(name, None), self._in_force(name)
        if definition:
            is_same = old is not None and old.definition.fingerprint == definition.fingerprint
            family = self.families[name] = old if old and is_same else Family(self._backend, self._dialer, definition)
            if family is not old:
                family.index_fields()
            elif family.terminating == definition.holds("Terminating"):
                return
            family.set_terminating(definition.holds("Terminating"))
            catalog.add(resource for resource in family.resources.values() if self._is_reachable(resource))
        if old and old is not self.families.get(name):
            catalog.remove(old.resources.values())

    def _in_force(self, name: str) -> Definition | None:
        stored = self.stored.get(name)
        if stored and (stored.holds("NamesAccepted") or stored.holds("Established")):
            complete = stored.names.get("kind") and stored.names.get("plural") == stored.spec["names"]["plural"]
            return stored if complete and not self.overlaps_builtin(stored) else None
        return self._unstored.get(name)

    def overlaps_builtin(self, definition: Definition) -> bool:
        """Whether its objects would share their place in the log with those of a built-in resource."""
        catalog, group, plural = self._catalog, definition.spec["group"], definition.spec["names"]["plural"]
        return any(
            found.builtin for version in catalog.versions(group) if (found := catalog.at(group, version, plural))
        )

    def _is_reachable(self, resource: CustomResource) -> bool:
        """A built-in version of a group takes all requests below its path."""
        neighbours = self._catalog.resources(resource.group, resource.version)
        return resource.declared["served"] and not (neighbours and neighbours[0].builtin)

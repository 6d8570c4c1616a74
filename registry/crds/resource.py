"""The resources that a definition gives: one for each version. Their code loads when one is first used."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from ..catalog.catalog import version_rank
from ..egress.dialer import Dialer
from ..meta.objects import Object
from ..rest import records
from ..rest.backend import Backend
from ..rest.handler import Handler, Scope
from ..rest.resources import ServedResource
from .definition import Definition

if TYPE_CHECKING:
    from .scheme import CustomScheme
    from .strategy import CustomStrategy

_VERBS = ["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"]
_VERBS_WHILE_TERMINATING = ["delete", "deletecollection", "get", "list", "watch"]
_SUBRESOURCE_VERBS = ["get", "patch", "update"]


class Family:
    """All versions of one definition, served or not. It is replaced when the definition's spec changes."""

    def __init__(self, backend: Backend, dialer: Dialer, definition: Definition) -> None:
        self.backend = backend
        self._dialer = dialer
        self.definition = definition
        self.terminating = False
        self.resources = {api_version: CustomResource(self, api_version) for api_version in definition.versions}

    @cached_property
    def scheme(self) -> "CustomScheme":
        from .scheme import CustomScheme

        return CustomScheme(self._dialer, self.definition)

    @property
    def stored_resource(self) -> "CustomResource":
        return self.resources[self.definition.storage_version]

    def set_terminating(self, terminating: bool) -> None:
        """Discovery then hides the verbs that write, but they still work: finalizers have to be removed."""
        if terminating != self.terminating:
            self.terminating = terminating
            for resource in self.resources.values():
                resource.endpoints[""].facts["verbs"] = _VERBS_WHILE_TERMINATING if terminating else _VERBS

    def index_fields(self) -> None:
        """Objects that were written under another spec may lack the fields that are selectable now."""
        if any(self.definition.selectable.values()):
            resource = self.stored_resource
            self.backend.log.reindex(
                resource.storage,
                lambda record: (
                    record.fields
                    if self.scheme.written_under_this_spec(record)
                    else records.fields_for(resource, self.scheme.read(record))
                ),
            )


class CustomResource(ServedResource):
    def __init__(self, family: Family, api_version: str) -> None:
        definition = family.definition
        self.family = family
        self.declared = definition.versions[api_version]  # its entry in spec.versions
        self.subresources: Object = self.declared.get("subresources") or {}
        facts = definition.facts | {"verbs": _VERBS}
        super().__init__(family.backend, api_version, facts, _subresource_facts(facts, self.subresources))
        self.list_kind = definition.names.get("listKind", self.list_kind)
        if self.declared.get("deprecated"):
            self.warning = self.declared.get("deprecationWarning") or self._deprecation()

    def _deprecation(self) -> str:
        versions = self.family.definition.versions.values()
        current = (version["name"] for version in versions if version["served"] and not version.get("deprecated"))
        best = min([self.version, *current], key=version_rank)
        advice = "" if best == self.version else f"; use {self.group}/{best} {self.kind}"
        return f"{self.api_version} {self.kind} is deprecated{advice}"

    @cached_property
    def strategy(self) -> "CustomStrategy":
        from .strategy import CustomStrategy

        return CustomStrategy(self, self.backend.clock, self.family)

    @property
    def scheme(self) -> "CustomScheme":
        return self.family.scheme

    def make_handler(self, scope: Scope) -> Handler:
        from .converted_selection import ConvertedStore
        from .store import CustomStore
        from .strategy import CustomStatusStrategy

        if scope.endpoint.subresource == "scale":
            from .scale import CustomScale

            return CustomScale(scope, self.family.definition)
        strategy = (
            CustomStatusStrategy(self, self.backend.clock, self.family) if scope.endpoint.subresource else self.strategy
        )
        store = ConvertedStore if self.family.definition.webhook else CustomStore
        return store(scope, strategy, self.declared.get("additionalPrinterColumns"))


def _subresource_facts(facts: Object, subresources: Object) -> Iterator[Object]:
    bodies = {"status": {"kind": facts["kind"]}, "scale": {"group": "autoscaling", "version": "v1", "kind": "Scale"}}
    for name, body in bodies.items():
        if name in subresources:
            head = {"name": f"{facts['name']}/{name}", "singularName": "", "namespaced": facts["namespaced"]}
            yield head | body | {"verbs": _SUBRESOURCE_VERBS}

"""The built-in resources: their facts come from the generated table, their rules from the files here."""

import importlib
import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from types import ModuleType

from ..catalog.resource import Resource
from ..catalog.runtime_config import served_entries
from ..meta.objects import Object
from ..meta.wiring import Build
from ..rest.backend import Backend
from ..rest.handler import Handler, Scope
from ..rest.resources import ServedResource
from ..rest.store import Store
from ..rest.strategy import Strategy
from ..schema.scheme import Codec, Conversion, Scheme
from ..versions.features import Features
from .deprecations import deprecation_warning

_SAME_STORAGE = {"events.events.k8s.io": "events"}
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class BuiltinResource(ServedResource):
    builtin = True

    def __init__(
        self, backend: Backend, build: Build, api_version: str, facts: Object, subresources: list[Object]
    ) -> None:
        super().__init__(backend, api_version, facts, subresources)
        self._build = build
        self.storage = _SAME_STORAGE.get(self.storage, self.storage)
        self.warning = deprecation_warning(api_version, self.kind, self.features)

    @cached_property
    def _module(self) -> ModuleType:
        folder, file = self.group.partition(".")[0] or "core", _WORD_START.sub("_", self.kind).lower()
        return importlib.import_module(f"{__package__}.{folder}.{file}")

    def _class_at(self, subresource: str) -> type[Strategy] | type[Handler]:
        chosen: type[Strategy] | type[Handler] = self._module.ENDPOINTS[subresource]
        return chosen

    @cached_property
    def strategy(self) -> Strategy:
        chosen = self._class_at("")
        return self._build(chosen if issubclass(chosen, Strategy) else Strategy, self, self.backend.clock)

    @cached_property
    def scheme(self) -> Scheme:
        strategy = self.strategy
        versions = (strategy.stored_version or self.api_version, *strategy.alike_versions)
        stored, *alike = (self._codec(version, strategy) for version in versions if self._exists_in(version))
        others = [
            (self._codec(version, other), other)
            for version, other in strategy.conversions.items()
            if self._exists_in(version)
        ]
        return Scheme(stored, [(codec, Conversion()) for codec in alike] + others)

    def _exists_in(self, api_version: str) -> bool:
        """In this version of Kubernetes, served or not."""
        return self.table.kind_name(api_version, self.kind) is not None

    def _codec(self, api_version: str, defaulter: Strategy | Conversion) -> Codec:
        node = self.table.kind_node(api_version, self.kind)
        assert node is not None, f"the table has no {self.kind} in {api_version}"
        return Codec(api_version, self.kind, node, defaulter.default, self.table)

    def make_handler(self, scope: Scope) -> Handler:
        chosen = self._class_at(scope.endpoint.subresource)
        if issubclass(chosen, Handler):
            return self._build(chosen, scope)
        strategy = self._build(chosen, self, self.backend.clock) if scope.endpoint.subresource else self.strategy
        return self._build(getattr(self._module, "STORE", Store), scope, strategy)


def served_builtins(backend: Backend, build: Build, switches: Mapping[str, bool]) -> Iterator[Resource]:
    for (api_version, _), (facts, *subresources) in _by_resource(backend.features, *switches.items()).items():
        yield BuiltinResource(backend, build, api_version, facts, subresources)


@lru_cache
def _by_resource(features: Features, *switches: tuple[str, bool]) -> dict[tuple[str, str], list[Object]]:
    found: dict[tuple[str, str], list[Object]] = {}
    for api_version, listed in served_entries(features, dict(switches)).items():
        for entry in listed:
            found.setdefault((api_version, entry["name"].partition("/")[0]), []).append(entry)
    return found

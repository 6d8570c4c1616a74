"""The rules for custom objects, all of which come from their definition."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from ..catalog.resource import Resource
from ..fieldmanager.fieldset import FieldSet
from ..gocompat.text import quote
from ..gocompat.values import equal
from ..meta import errors
from ..meta.clock import Clock
from ..meta.field import Errors, Path, invalid
from ..meta.metadata import FOREGROUND, ORPHAN
from ..meta.objects import Object
from ..rest.request import Request
from ..rest.strategy import Strategy
from ..schema.structural.checking import check_value
from ..schema.structural.correlation import Pair
from ..schema.structural.extensions import check_embedded, check_lists
from .definition import Definition
from .scale_paths import check_scale_paths
from .scheme import CustomScheme

_ROOT = Path()
# After one of these a value may not have the type or the size that its rules count on.
_BLOCKING = {f"FieldValue{reason}" for reason in ("NotSupported", "Required", "TooLong", "TooMany", "TypeInvalid")}
_RULES_SKIPPED = (
    "some validation rules were not checked because the object was invalid; "
    "correct the existing errors to complete validation"
)


class Versions(Protocol):
    """What the versions of one definition share."""

    definition: Definition
    terminating: bool

    @property
    def scheme(self) -> CustomScheme: ...


class CustomStrategy(Strategy):
    standard_finalizers_only = False
    allow_unconditional_update = False

    def __init__(self, resource: Resource, clock: Clock, family: Versions) -> None:
        super().__init__(resource, clock)
        self._family = family
        subresources = family.definition.versions[resource.api_version].get("subresources") or {}
        self._schema = family.scheme.by_version[resource.api_version].schema
        self._warnings: list[str] = []
        self._scale = subresources.get("scale")
        selectable = self._family.definition.selectable
        # A record's fields serve every version.
        self.selectable = tuple({path for paths in selectable.values() for path in paths})
        self._selectable_here = selectable[resource.api_version]
        if "status" in subresources:
            self.reset_fields = FieldSet.of("status")

    async def begin_create(self, obj: Object, request: Request) -> None:
        if self._family.terminating:
            why = "create not allowed while custom resource definition is terminating"
            if not self.features.since("1.34"):
                raise errors.ApiError(405, "MethodNotAllowed", why, errors.details_of(self.resource.qualified, ""))
            raise errors.forbidden(self.resource.qualified, obj["metadata"].get("name", ""), why)

    async def begin_update(self, obj: Object, old: Object, request: Request) -> None:
        # Validation follows with no await between, and warns there of the broken rules that it forgives.
        self._warnings = request.warnings

    def prepare_for_create(self, obj: Object) -> None:
        obj["metadata"]["generation"] = 1

    def changes_generation(self, obj: Object, old: Object) -> bool:
        return not equal(obj | {"metadata": None}, old | {"metadata": None})

    def validate_create(self, obj: Object) -> Errors:
        yield from self._validate(obj, None, self.validate_metadata(obj))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self._validate(obj, old, self.validate_metadata_update(obj, old))

    def _validate(self, obj: Object, old: Object | None, of_metadata: Errors) -> Errors:
        if obj["kind"] != self.resource.kind:
            found = [invalid(Path("kind"), obj["kind"], f"must be {self.resource.kind}")]
        else:
            found = [*of_metadata, *self._check_content(obj, Pair(obj, old, self._schema.root) if old else None)]
        if self._schema.has_list_types and (repeats := list(check_lists(obj, self._schema.root, _ROOT))):
            found += () if old and any(check_lists(old, self._schema.root, _ROOT)) else repeats
        yield from found
        if rules := self._schema.rules:
            if any(error.reason in _BLOCKING for error in found):
                yield invalid(_ROOT, None, _RULES_SKIPPED)
            else:
                yield from rules.validate(obj, old, features=self.features, warnings=self._warnings if old else None)

    def _check_content(self, obj: Object, pair: Pair | None) -> Errors:
        yield from check_value(obj, self._schema.root, _ROOT, pair, features=self.features)
        if self._scale:
            yield from check_scale_paths(obj, self._scale, with_spec=True)
        if self._schema.has_embedded:
            yield from check_embedded(obj, self._schema.root, _ROOT)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        return _finalizer_warnings(obj["metadata"].get("finalizers", ()))

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return _finalizer_warnings({*obj["metadata"].get("finalizers", ())} - {*old["metadata"].get("finalizers", ())})

    def field_label(self, label: str) -> str:
        if label == "metadata.name" or (label == "metadata.namespace" and self.resource.namespaced):
            return label
        if label not in self._selectable_here:
            raise errors.bad_request(f"field label not supported: {label}")
        return label


class CustomStatusStrategy(CustomStrategy):
    def __init__(self, resource: Resource, clock: Clock, family: Versions) -> None:
        super().__init__(resource, clock, family)
        self.reset_fields = FieldSet.of("metadata", "spec") if self.features.since("1.36") else FieldSet.of("spec")

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        """All but the status comes from the old object, the metadata too."""
        assert old is not None
        owners = obj["metadata"].get("managedFields")
        status = {"status": obj["status"]} if "status" in obj else {}
        obj.clear()
        obj |= {name: value for name, value in old.items() if name != "status"} | status
        obj["metadata"] = old["metadata"] | {"managedFields": owners}

    def changes_generation(self, obj: Object, old: Object) -> bool:
        return False

    def _check_content(self, obj: Object, pair: Pair | None) -> Errors:
        if "status" in obj and (schema := self._schema.root.properties.get("status")):
            yield from check_value(
                obj["status"], schema, Path("status"), pair and pair.field("status"), features=self.features
            )
        if self._scale:
            yield from check_scale_paths(obj, self._scale, with_spec=False)


def _finalizer_warnings(finalizers: Iterable[str]) -> Iterator[str]:
    for finalizer in sorted(set(finalizers) - {ORPHAN, FOREGROUND, "kubernetes"}):
        if "/" not in finalizer:
            including = " including a path (/)" if "." in finalizer else ""
            yield (
                f"metadata.finalizers: {quote(finalizer)}: prefer a domain-qualified finalizer name{including} "
                "to avoid accidental conflicts with other finalizer writers"
            )

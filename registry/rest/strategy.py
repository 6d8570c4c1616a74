"""The strategy: what is special about one kind, or one of its subresources.

A kind's module, `kinds/<group>/<kind>.py`, exports `ENDPOINTS`: for the resource ("") and each subresource, a Strategy
class, which the generic store then serves, or a Handler class. A kind that needs more than the generic store also
exports `STORE`. Hooks are listed here in the order that they run.
Objects have Go's zero values: a field without `omitempty`, and any struct that is no pointer, is always there.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ..catalog.resource import Resource
from ..fieldmanager.fieldset import FieldSet
from ..gocompat.text import plain, quote
from ..meta import names
from ..meta.clock import Clock
from ..meta.errors import bad_request
from ..meta.field import Errors
from ..meta.metadata import METADATA, validate_metadata, validate_metadata_update, validate_standard_finalizer
from ..meta.objects import Object, clone, dig, same
from ..meta.rules import each
from ..schema.scheme import Conversion
from .gated_fields import GatedFields, drop_gated_fields
from .printers import Printer
from .request import Request


class Strategy(Printer):
    """One instance serves one version of a resource in one cluster. It sees objects in the stored version."""

    name_format: names.Format = staticmethod(names.dns_subdomain)
    checks_generate_name = True  # or else, since 1.35, only the name that is made from it is checked
    standard_finalizers_only = True
    # Writes here cannot change these fields, and so their managers never own them.
    reset_fields = FieldSet.of()
    # Dotted paths. With any, the generation starts at 1 and rises when one of them changes.
    generation_follows: tuple[str, ...] = ()
    gated_fields: GatedFields = {}
    allow_create_on_update = False
    allow_unconditional_update = True
    tells_empty_from_absent = False  # whether an update keeps the empty lists and maps that it was sent with
    returns_deleted_object = False  # or else a delete answers with a Status
    default_propagation: str | None = "Background"  # None where garbage collection does not apply
    # Dotted paths that a field selector may name, besides the name and the namespace.
    selectable: tuple[str, ...] = ()
    stored_version = ""  # for a kind with several versions; `conversions` has the others
    alike_versions: tuple[str, ...] = ()  # beta versions with the same fields and defaults as the stored one
    conversions: "dict[str, Conversion]" = {}

    def __init__(self, resource: Resource, clock: Clock) -> None:
        self.resource = resource
        self.features = resource.features
        self.clock = clock

    def default(self, obj: Object) -> None:
        """Fill in defaults. It runs after decoding and again before storing, so it must be idempotent."""

    async def begin_create(self, obj: Object, request: Request) -> None:
        """For work that needs the request or must wait: checks on the user, allocation. May raise ApiError."""

    async def begin_update(self, obj: Object, old: Object, request: Request) -> None:
        """As `begin_create`. It runs again if the write loses a race."""

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        """Put the old values back or, on a create, the zero values."""
        source = old or self.resource.scheme.codecs[obj["apiVersion"]].blank
        for *parents, name in self.reset_fields.paths:
            holder, value = (dig(obj, *parents), dig(source, *parents, name)) if parents else (obj, source.get(name))
            if holder is None:
                continue
            if value is None:
                holder.pop(name, None)
            else:
                holder[name] = value if old else clone(value)

    def prepare_for_create(self, obj: Object) -> None:
        """Set what the server decides."""
        self.drop_disabled_fields(obj, None)

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        """As `prepare_for_create`. It must not change `old`."""
        self.drop_disabled_fields(obj, old)

    def drop_disabled_fields(self, obj: Object, old: Object | None) -> None:
        """Remove the fields of features that are off."""
        if self.gated_fields:
            drop_gated_fields(self.gated_fields, self.features, obj, old)

    def changes_generation(self, obj: Object, old: Object) -> bool:
        return any(not same(dig(obj, *path), dig(old, *path)) for path in _split(self.generation_follows))

    def validate_create(self, obj: Object) -> Errors:
        yield from self.validate_metadata(obj)
        yield from self.validate(obj)

    def validate_metadata(self, obj: Object) -> Errors:
        meta = obj["metadata"]
        if not self.checks_generate_name and self.features.since("1.35"):
            meta = meta | {"generateName": ""}
        yield from validate_metadata(meta, self.name_format, namespaced=self.resource.namespaced)
        if self.standard_finalizers_only and "finalizers" in meta:
            yield from each(meta["finalizers"], METADATA / "finalizers", validate_standard_finalizer)

    def validate(self, obj: Object) -> Errors:
        """The kind's own rules, apart from metadata."""
        yield from ()

    def validate_update(self, obj: Object, old: Object) -> Errors:
        """The store checks metadata too. Most real kinds check it again, and so report such a fault twice."""
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate_create(obj)

    def validate_again(self, obj: Object) -> Errors:
        """For the kinds that, before 1.35, check an update once more as if it were a create."""
        if not self.features.since("1.35"):
            yield from self.validate_create(obj)

    def validate_metadata_update(self, obj: Object, old: Object) -> Errors:
        meta = obj["metadata"]
        yield from validate_metadata_update(meta, old["metadata"])
        if self.standard_finalizers_only and "finalizers" in meta:
            yield from each(meta["finalizers"], METADATA / "finalizers", validate_standard_finalizer)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        yield from ()

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        yield from ()

    def canonicalize(self, obj: Object) -> None:
        """Bring a valid object into its normal form."""

    def grace_period(self, obj: Object, requested: int | None) -> int | None:
        """The seconds that this object gets to shut down, or None for a kind that is deleted at once."""
        return None

    def may_go_when_finalized(self, obj: Object) -> bool:
        """Whether an update that leaves a deleted object without finalizers also removes it."""
        return True

    def selectable_fields(self, obj: Object) -> dict[str, str]:
        fields = {}
        for path, steps in zip(self.selectable, _split(self.selectable), strict=True) if self.selectable else ():
            if (value := dig(obj, *steps)) is not None:
                fields[path] = value if type(value) is str else plain(value)
        return fields

    def field_label(self, label: str) -> str:
        """The key in `selectable_fields` for a field selector's name. Raises if there is none."""
        if label in ("metadata.name", "metadata.namespace") or label in self.selectable:
            return label
        if self.selectable:
            raise bad_request(f"field label not supported: {label}")
        raise bad_request(f'{quote(label)} is not a known field selector: only "metadata.name", "metadata.namespace"')


class StatusStrategy(Strategy):
    """Writes to /status report what was observed and cannot change what was asked for."""

    reset_fields = FieldSet.of("spec")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate_status(obj, old)

    def validate_status(self, obj: Object, old: Object) -> Errors:
        yield from ()


@lru_cache(maxsize=256)
def _split(dotted: tuple[str, ...]) -> list[list[str]]:
    return [path.split(".") for path in dotted]


def set_defaults(target: Object, **defaults: Any) -> None:
    """Set each field that is absent or null."""
    for name, value in defaults.items():
        if target.get(name) is None:
            target[name] = value


def keep_metadata(obj: Object, old: Object) -> None:
    """For the few kinds whose /status cannot change metadata."""
    for name in ("labels", "annotations", "finalizers", "ownerReferences"):
        obj["metadata"].pop(name, None)
        if name in old["metadata"]:
            obj["metadata"][name] = old["metadata"][name]


def drop(target: Object, *names: str) -> None:
    for name in names:
        target.pop(name, None)

"""CustomResourceDefinition: it is served as soon as it is written, and takes its objects with it when it goes."""

from collections.abc import Iterator

from ....storage.record import Record
from ...catalog.resource import Resource
from ...crds.definition import APPROVAL, CLEANUP_FINALIZER, holds
from ...crds.lifecycle import Lifecycle
from ...crds.status import approval_of, condition, with_conditions
from ...fieldmanager.fieldset import FieldSet
from ...gocompat.text import quote
from ...gocompat.values import equal
from ...meta import errors, names
from ...meta.clock import Clock
from ...meta.field import Errors, Path, invalid, required
from ...meta.metadata import METADATA, validate_metadata
from ...meta.objects import Object, annotations_of, dig
from ...meta.rules import immutable
from ...rest.handler import Scope
from ...rest.request import Reply, Request
from ...rest.store import Store
from ...rest.strategy import StatusStrategy, Strategy, set_defaults
from .spec import SPEC, validate_names, validate_spec
from .versions import unknown_formats, validate_stored_versions

_ACCEPTED_NAMES = Path("status", "acceptedNames")
_PENDING = condition(
    "Terminating",
    True,
    "InstanceDeletionPending",
    "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon",
)


class DefinitionStore(Store):
    def __init__(self, scope: Scope, strategy: Strategy, *, crd_lifecycle: Lifecycle) -> None:
        super().__init__(scope, strategy)
        self.crd_lifecycle = crd_lifecycle

    async def commit(self, request: Request, obj: Object, record: Record | None, old: Object | None = None) -> Reply:
        """The answer is the definition as it was written, but it waits until the names are accepted and served."""
        reply = await super().commit(request, obj, record, old)
        await self.crd_lifecycle.update_statuses()
        return reply

    async def delete(self, request: Request) -> Reply:
        crd = await self.read(self.record(request))
        self._check_preconditions(request, crd)
        if "deletionTimestamp" in crd["metadata"]:
            return await super().delete(request)

        async def mark(crd: Object) -> None:
            self._check_preconditions(request, crd)
            await self.admission.admit_delete(request, crd)
            meta, now = crd["metadata"], self.clock.timestamp()
            meta.setdefault("deletionTimestamp", now)
            meta["finalizers"] = list(dict.fromkeys([*meta.get("finalizers", ()), CLEANUP_FINALIZER]))
            crd["status"] = with_conditions(crd["status"], [_PENDING], now)

        return await self.modify(request, mark)

    def _check_preconditions(self, request: Request, crd: Object) -> None:
        for key, label in (("uid", "UID"), ("resourceVersion", "ResourceVersion")):
            wanted, found = dig(request.options, "preconditions", key), crd["metadata"][key]
            if wanted not in (None, found):
                why = f"Precondition failed: {label} in precondition: {wanted}, {label} in object meta: {found}"
                raise errors.conflict(self.resource.qualified, request.name, why)


class DefinitionStrategy(Strategy):
    standard_finalizers_only = False
    reset_fields = FieldSet.of("status")
    generation_follows = ("spec",)
    allow_unconditional_update = False

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        if kind := spec["names"]["kind"]:
            set_defaults(spec["names"], singular=kind.lower(), listKind=f"{kind}List")
        set_defaults(spec, conversion={"strategy": "None"})
        if spec["conversion"].get("webhook") == {"conversionReviewVersions": None}:
            del spec["conversion"]["webhook"]
        if (service := dig(spec, "conversion", "webhook", "clientConfig", "service")) is not None:
            set_defaults(service, port=443)
        if not obj["status"].get("storedVersions"):
            _note_storage_version(obj)

    def prepare_for_create(self, obj: Object) -> None:
        _note_storage_version(obj)

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        _note_storage_version(obj)

    def changes_generation(self, obj: Object, old: Object) -> bool:
        """A default of `{}` or `[]` is not the same as none."""
        return not equal(obj["spec"], old["spec"])

    def validate_create(self, obj: Object) -> Errors:
        def name_format(name: str) -> list[str]:
            fits = name == f"{obj['spec']['names']['plural']}.{obj['spec']['group']}"
            return names.dns_subdomain(name) + ([] if fits else ['must be spec.names.plural+"."+spec.group'])

        yield from validate_metadata(obj["metadata"], name_format, namespaced=False)
        yield from validate_spec(obj["spec"], None, self.features)
        yield from _validate_rest(obj, None)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from validate_spec(obj["spec"], old, self.features)
        fixed = [("scope",), ("names", "kind")] if holds(old, "Established") else []
        for steps in (*fixed, ("group",), ("names", "plural")):
            yield from immutable(dig(obj["spec"], *steps), dig(old["spec"], *steps), Path("spec", *steps))
        yield from _validate_rest(obj, old)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        for name in unknown_formats(obj["spec"], self.features) if self.features.since("1.34") else ():
            yield f"unrecognized format {quote(name)}"

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        known = set(self.warnings_on_create(old))
        return (warning for warning in self.warnings_on_create(obj) if warning not in known)


class DefinitionStatusStrategy(StatusStrategy):
    standard_finalizers_only = False
    allow_unconditional_update = False

    def __init__(self, resource: Resource, clock: Clock) -> None:
        super().__init__(resource, clock)
        if not self.features.since("1.36"):
            self.reset_fields = FieldSet.of("metadata", "spec")

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        """The real server lets a change to the metadata through here, though before 1.36 nobody comes to own it."""
        obj["spec"] = dig(old, "spec")

    def validate_status(self, obj: Object, old: Object) -> Errors:
        return validate_names(obj["status"]["acceptedNames"], _ACCEPTED_NAMES)


def _note_storage_version(crd: Object) -> None:
    stored = crd["status"].get("storedVersions") or []
    storage = [version["name"] for version in crd["spec"]["versions"] or () if version["storage"]][:1]
    if storage and storage[0] not in stored:
        crd["status"] = crd["status"] | {"storedVersions": stored + storage}


def _validate_rest(crd: Object, old: Object | None) -> Errors:
    yield from validate_names(crd["status"]["acceptedNames"], _ACCEPTED_NAMES)
    yield from validate_stored_versions(crd["status"].get("storedVersions"), crd["spec"]["versions"] or [])
    approval = approval_of(crd)
    if approval and approval["reason"] != dig(old and approval_of(old), "reason"):
        path = (METADATA / "annotations")[APPROVAL]
        if approval["reason"] == "MissingAnnotation":
            yield required(path, approval["message"])
        elif approval["reason"] == "InvalidAnnotation":
            yield invalid(path, annotations_of(crd)[APPROVAL], approval["message"])
    if crd["spec"].get("preserveUnknownFields"):
        advice = "set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead"
        yield invalid(SPEC / "preserveUnknownFields", True, f"cannot set to true, {advice}")


ENDPOINTS = {"": DefinitionStrategy, "status": DefinitionStatusStrategy}
STORE = DefinitionStore

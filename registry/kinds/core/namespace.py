"""Namespace. Its deletion waits for the finalizers in its spec, as well as for those in its metadata."""

from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...meta import errors, names
from ...meta.field import Errors, Path, invalid
from ...meta.metadata import FOREGROUND, ORPHAN, validate_standard_finalizer
from ...meta.objects import Object
from ...meta.rules import each, formatted
from ...rest.printers import AGE, NAME, Column, age
from ...rest.request import Reply, Request
from ...rest.store import Store
from ...rest.strategy import StatusStrategy, Strategy, set_defaults

NAME_LABEL = "kubernetes.io/metadata.name"
_FINALIZERS = Path("spec", "finalizers")


class NamespaceStore(Store):
    async def delete(self, request: Request) -> Reply:
        """The first delete only marks the namespace, even if nothing holds it."""
        record = self.record(request)
        namespace = await self.read(record)
        self._check_preconditions(request, namespace["metadata"])
        if "deletionTimestamp" in namespace["metadata"]:
            return Reply(record) if namespace["spec"].get("finalizers") else await super().delete(request)

        async def terminate(obj: Object) -> None:
            self._check_preconditions(request, obj["metadata"])
            await self.admission.admit_delete(request, obj)
            obj["metadata"].setdefault("deletionTimestamp", self.clock.timestamp())
            obj["status"]["phase"] = "Terminating"
            _set_policy_finalizers(obj["metadata"], request.options)

        reply = await self.modify(request, terminate)
        reply.code = 202 if request.options.get("orphanDependents") is False else 200
        return reply

    def _check_preconditions(self, request: Request, meta: Object) -> None:
        wanted = request.options.get("preconditions") or {}
        for field, label in (("uid", "UID"), ("resourceVersion", "ResourceVersion")):
            if wanted.get(field) not in (None, meta[field]):
                why = f"{label} in precondition: {wanted[field]}, {label} in object meta: {meta[field]}"
                raise errors.conflict(self.resource.qualified, request.name, f"Precondition failed: {why}")


def _set_policy_finalizers(meta: Object, options: Object) -> None:
    """Unlike other kinds, a namespace takes `orphanDependents: false` to mean foreground deletion."""
    orphan = options.get("orphanDependents")
    policy = options.get("propagationPolicy") if orphan is None else "Orphan" if orphan else "Foreground"
    if policy:
        wanted = {"Orphan": [ORPHAN], "Foreground": [FOREGROUND]}.get(policy, [])
        meta["finalizers"] = [name for name in meta.get("finalizers", ()) if name not in (ORPHAN, FOREGROUND)] + wanted


class NamespaceStrategy(Strategy):
    name_format = staticmethod(names.dns_label)
    reset_fields = FieldSet.of("status")
    returns_deleted_object = True
    selectable = ("status.phase",)
    columns = (NAME, Column("Status"), AGE)

    def default(self, obj: Object) -> None:
        meta = obj["metadata"]
        if meta.get("name"):
            meta["labels"] = (meta.get("labels") or {}) | {NAME_LABEL: meta["name"]}
        set_defaults(obj["status"], phase="Active")

    def prepare_for_create(self, obj: Object) -> None:
        obj["status"] = {"phase": "Active"}
        finalizers = obj["spec"].get("finalizers") or []
        if "kubernetes" not in finalizers:
            obj["spec"]["finalizers"] = [*finalizers, "kubernetes"]

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        obj["spec"] = old["spec"]

    def validate(self, obj: Object) -> Errors:
        for finalizer in obj["spec"].get("finalizers", ()):
            yield from _validate_finalizer(finalizer, _FINALIZERS)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_create(obj)
        yield from self.validate_metadata_update(obj, old)

    def may_go_when_finalized(self, obj: Object) -> bool:
        return not obj["spec"].get("finalizers")

    def field_label(self, label: str) -> str:
        return cluster_field_label(self, label)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], obj["status"]["phase"], age(obj, now)]


class NamespaceStatusStrategy(StatusStrategy):
    def validate_status(self, obj: Object, old: Object) -> Errors:
        leaving, phase = "deletionTimestamp" in obj["metadata"], obj["status"]["phase"]
        expected, state = ("Terminating", "not empty") if leaving else ("Active", "empty")
        if phase != expected:
            yield invalid(Path("status", "Phase"), phase, f"may only be '{expected}' if `deletionTimestamp` is {state}")


class FinalizeStrategy(Strategy):
    """The only way to change `spec.finalizers`."""

    reset_fields = FieldSet.of("status")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from each(obj["spec"].get("finalizers"), _FINALIZERS, _validate_finalizer)


def _validate_finalizer(finalizer: str, path: Path) -> Errors:
    yield from formatted(finalizer, path, names.qualified_name)
    yield from validate_standard_finalizer(finalizer, path)


def cluster_field_label(strategy: Strategy, label: str) -> str:
    """Namespaces and Nodes, alone among the kinds without a namespace, refuse a selector on it."""
    if label != "metadata.name" and label not in strategy.selectable:
        raise errors.bad_request(f"field label not supported: {label}")
    return label


ENDPOINTS = {"": NamespaceStrategy, "status": NamespaceStatusStrategy, "finalize": FinalizeStrategy}
STORE = NamespaceStore

"""A CustomResourceDefinition, apart from its schemas: those are large, and are read when an object needs them."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256

import orjson

from ...storage.record import Record
from ..meta.memo import remember
from ..meta.objects import Object, condition_of, dig

DEFINITIONS = "customresourcedefinitions.apiextensions.k8s.io"
CLEANUP_FINALIZER = "customresourcecleanup.apiextensions.k8s.io"
APPROVAL = "api-approved.kubernetes.io"
REVIEW_VERSIONS = ("v1", "v1beta1")  # of ConversionReview

_KEPT_OUTLINES = 4096
# By the digest of a record, so that clusters started from one snapshot parse it once and none is held.
_outlines: dict[bytes, tuple[Object, bytes]] = {}


@dataclass(frozen=True)
class Definition:
    outline: Object  # the definition without its schemas; it is shared, so never change it
    load: Callable[[], Object]  # the whole of it
    fingerprint: bytes = b""  # differs where what is served differs
    revision: int = 0

    @classmethod
    def stored_in(cls, record: Record) -> "Definition":
        key = sha256(record.data).digest()
        known = _outlines.get(key)
        if known is None:
            known = remember(_outlines, key, _outline(orjson.loads(record.data)), limit=_KEPT_OUTLINES)
        return cls(known[0], partial(orjson.loads, record.data), known[1], record.revision)

    @classmethod
    def unstored(cls, crd: Object) -> "Definition":
        return cls(crd | {"status": {"acceptedNames": crd["spec"]["names"]}}, lambda: crd)

    @property
    def name(self) -> str:
        return str(self.outline["metadata"]["name"])

    @property
    def spec(self) -> Object:
        spec: Object = self.outline["spec"]
        return spec

    @property
    def names(self) -> Object:
        """Those that were accepted."""
        names: Object = self.outline["status"]["acceptedNames"]
        return names

    @cached_property
    def versions(self) -> dict[str, Object]:
        """By apiVersion."""
        return {f"{self.spec['group']}/{version['name']}": version for version in self.spec["versions"]}

    @cached_property
    def storage_version(self) -> str:
        return next(api_version for api_version, version in self.versions.items() if version["storage"])

    @cached_property
    def selectable(self) -> dict[str, tuple[str, ...]]:
        """The paths that a field selector may name, by apiVersion."""
        return {
            api_version: tuple(field["jsonPath"][1:] for field in version.get("selectableFields", ()))
            for api_version, version in self.versions.items()
        }

    @cached_property
    def facts(self) -> Object:
        """Its entry in discovery, with the verbs left open."""
        names = self.names
        digest = sha256(f"{self.storage_version}/{names['kind']}".encode()).digest()
        return {
            "name": names["plural"],
            "singularName": names.get("singular", ""),
            "namespaced": self.spec["scope"] == "Namespaced",
            "kind": names["kind"],
            "verbs": None,
            **{key: names[key] for key in ("shortNames", "categories") if names.get(key)},
            "storageVersionHash": base64.b64encode(digest[:8]).decode(),
        }

    @property
    def webhook(self) -> Object | None:
        webhook: Object | None = dig(self.spec, "conversion", "webhook")
        return webhook if webhook and webhook.get("clientConfig") else None

    @property
    def never_changed(self) -> bool:
        return bool(self.outline["metadata"].get("generation", 1) == 1)

    def holds(self, condition: str) -> bool:
        return holds(self.outline, condition)


def _outline(crd: Object) -> tuple[Object, bytes]:
    meta = crd["metadata"]
    served = orjson.dumps([meta["uid"], meta["generation"], crd["spec"], crd["status"]["acceptedNames"]])
    for version in crd["spec"]["versions"]:
        version.pop("schema", None)
    meta.pop("managedFields", None)
    meta["annotations"] = {APPROVAL: dig(meta, "annotations", APPROVAL) or ""}
    return crd, sha256(served).digest()


def holds(crd: Object, condition: str) -> bool:
    return bool(dig(condition_of(crd, condition), "status") == "True")

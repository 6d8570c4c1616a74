"""Reads the files that a Suite names."""

from dataclasses import dataclass
from pathlib import Path

from ...registry.gatekeeper.constraints.inventory import inventory_path
from ...registry.gatekeeper.constraints.review import Review
from ...registry.gatekeeper.expansion import ExpansionTemplate
from ...registry.gatekeeper.kinds import CONSTRAINTS, TEMPLATE
from ...registry.gatekeeper.mutable import Mutable, metadata_text
from ...registry.gatekeeper.rego.server import Inventory
from ...registry.gocompat.text import quote
from ...registry.meta.objects import Object, dig
from ..documents import as_text, objects_in, read_bytes
from ..errors import ManifestError, located


@dataclass(frozen=True)
class Files:
    folder: Path  # that of the Suite

    def template(self, name: str) -> Object:
        return self._only(name, "template", TEMPLATE.group, "not a ConstraintTemplate")

    def constraint(self, name: str) -> Object:
        return self._only(name, "constraint", CONSTRAINTS, "not a Constraint")

    def expansions(self, name: str) -> list[tuple[str, ExpansionTemplate]]:
        objects = self._objects(name) if name else []
        if any(obj["kind"] != "ExpansionTemplate" for obj in objects):
            raise ManifestError(f"not an Expansion Template: {self._quoted(name)}")
        return [(metadata_text(obj, "name"), ExpansionTemplate.read(obj)) for obj in objects]

    def inventory(self, names: list[str]) -> Inventory:
        return {inventory_path(obj): obj for name in names for obj in self._objects(name)}

    def review(self, name: str, inventory: Inventory) -> Review:
        """Of an object, or of the request in an AdmissionReview. Its Namespace may be in the inventory."""
        obj, *others = self._objects(name)
        if others:
            why = f"{self._quoted(name)} defines {len(others) + 1} objects"
            raise ManifestError(f"object file must contain exactly one object: {why}")
        is_request = obj["kind"] == "AdmissionReview" and obj["apiVersion"].startswith("admission.k8s.io/")
        request = _request_in(obj) if is_request else Review.of_object(Mutable(obj)).request
        return Review.of_request(request, inventory.get(("cluster", "v1", "Namespace", str(request.get("namespace")))))

    def _only(self, name: str, role: str, group: str, complaint: str) -> Object:
        if not name:
            raise ManifestError(f"invalid Suite: missing {role}")
        obj, *others = self._objects(name)
        if others or Mutable(obj).gvk.group != group:
            raise ManifestError(f"{self.folder / name}: {'must hold exactly one object' if others else complaint}")
        return obj

    def _objects(self, name: str) -> list[Object]:
        with located(self.folder / name):
            objects = objects_in(as_text(read_bytes(self.folder / name)), required=("apiVersion", "kind"))
        if not objects:
            raise ManifestError(f"missing objects: path {self._quoted(name)} defines no YAML objects")
        return objects

    def _quoted(self, name: str) -> str:
        return quote(str(self.folder / name))


def _request_in(review: Object) -> Object:
    if not isinstance(request := review.get("request"), dict):
        raise ManifestError("missing an AdmissionRequest object: request did not actually pass in an AdmissionRequest")
    request = {field: value for field, value in request.items() if value is not None}
    objects = [request[field] for field in ("object", "oldObject") if field in request]
    if not objects:
        why = 'AdmissionRequest does not contain an "object" or "oldObject" to review'
        raise ManifestError(f"no object or oldObject found to review: {why}")
    if not all(dig(obj, "kind") for obj in objects):
        raise ManifestError("object or oldObject cannot be unmarshalled: Object 'Kind' is missing")
    if not isinstance(request.get("userInfo", {}), dict):
        raise ManifestError("not a valid AdmissionReview object: userInfo must be a map")
    if request.get("operation") == "DELETE" and "oldObject" not in request:
        raise ManifestError("oldObject cannot be nil for DELETE operations")
    return request

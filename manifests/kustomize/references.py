"""Makes the fields that name other objects follow those objects' new names."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from ..errors import ManifestError, located
from .configuration import NameReference
from .fieldspec import FieldSpec, Gvk, Slot
from .referrals import Referrals, Sight
from .resources import Id, Resource
from .scalars import is_null, text_at
from .transformers import subjects_of


def fix_references(resources: list[Resource], references: list[NameReference]) -> None:
    @cache
    def fields_of(kind: Id) -> list[tuple[Gvk, FieldSpec]]:
        return [(target.gvk, spec) for target in references for spec in target.field_specs if spec.selects(kind)]

    referrals = Referrals(resources)
    for resource in resources:
        referrer = _Referrer(resource, _sight(resource), referrals)
        for target, spec in fields_of(resource.ids[0]._replace(namespace="", name="")):
            for slot in spec.slots(resource, may_create=False):
                with located(f"{resource.id}: {spec.path}"):
                    referrer.follow(slot, (target, *_role_kind(resource, spec)))


def _sight(resource: Resource) -> Sight:
    subjects = subjects_of(resource) if resource.id.kind == "RoleBinding" else []
    accounts = [one for one in subjects if text_at(one, "kind") == "ServiceAccount" and "namespace" in one]
    if any(is_null(account["namespace"]) for account in accounts):
        raise ManifestError(f"{resource.id}: the namespace of a ServiceAccount subject is blank")
    return Sight(resource.id.namespace, frozenset(text_at(account, "namespace") for account in accounts))


def _role_kind(binding: Resource, spec: FieldSpec) -> list[Gvk]:
    """A roleRef says itself whether it means a Role or a ClusterRole."""
    role = binding.obj.get("roleRef")
    if spec.path.endswith("roleRef/name") and isinstance(role, dict) and {"apiGroup", "kind"} <= role.keys():
        return [Gvk(group=text_at(role, "apiGroup"), kind=text_at(role, "kind"))]
    return []


@dataclass
class _Referrer:
    resource: Resource
    sight: Sight
    referrals: Referrals

    def follow(self, slot: Slot, kinds: tuple[Gvk, ...]) -> None:
        value = slot.get()
        if isinstance(value, list):
            for position in range(len(value)):
                self.follow(Slot(value, position), kinds)
        elif isinstance(value, dict):
            self._follow_map(value, kinds)
        elif not is_null(value):
            found = self._find(slot.text(), kinds)
            if len({candidate.name for candidate in found}) > 1:
                raise _ambiguous(found)
            if found:
                slot.set(found[0].name)

    def _follow_map(self, reference: dict[str, Any], kinds: tuple[Gvk, ...]) -> None:
        if "name" not in reference:
            raise ManifestError("a reference that is a map needs a name")
        namespace = text_at(reference, "namespace") if "namespace" in reference else None
        found = self._find(text_at(reference, "name"), kinds, namespace)
        if len({(candidate.name, candidate.namespace) for candidate in found}) > 1:
            raise _ambiguous(found)
        if found:
            reference["name"] = found[0].name
            if found[0].namespace:
                reference["namespace"] = found[0].namespace

    def _find(self, name: str, kinds: tuple[Gvk, ...], namespace: str | None = None) -> list[Resource]:
        return self.referrals.namesakes(name, kinds, self.sight, namespace).closest_to(self.resource)


def _ambiguous(found: list[Resource]) -> ManifestError:
    return ManifestError(f"found multiple possible referrals: {', '.join(str(other.id) for other in found)}")

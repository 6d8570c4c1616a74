"""Makes the fields that name other objects follow those objects' new names."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..errors import ManifestError, located
from .configuration import NameReference
from .fieldspec import FieldSpec, Gvk, Slot
from .resources import NO_NAMESPACE, Id, Resource
from .scalars import is_null, text_at
from .transformers import subjects_of


def fix_references(resources: list[Resource], references: list[NameReference]) -> None:
    @cache
    def fields_of(kind: Id) -> list[tuple[NameReference, FieldSpec]]:
        return [(target, spec) for target in references for spec in target.field_specs if spec.selects(kind)]

    index = _Index(resources)
    for resource in resources:
        _refuse_blank_subjects(resource)
        referrer = _Referrer(resource, index)
        for target, spec in fields_of(resource.ids[0]._replace(namespace="", name="")):
            for slot in spec.slots(resource, may_create=False):
                with located(f"{resource.id}: {spec.path}"):
                    referrer.follow(slot, [target, *_role_kind(resource, spec)])


def _refuse_blank_subjects(resource: Resource) -> None:
    for subject in subjects_of(resource) if resource.id.kind == "RoleBinding" else ():
        if text_at(subject, "kind") == "ServiceAccount" and is_null(subject.get("namespace", "")):
            raise ManifestError(f"{resource.id}: the namespace of a ServiceAccount subject is blank")


def _role_kind(binding: Resource, spec: FieldSpec) -> list[Gvk]:
    """A roleRef says itself whether it means a Role or a ClusterRole."""
    role = binding.obj.get("roleRef")
    if spec.path.endswith("roleRef/name") and isinstance(role, dict) and {"apiGroup", "kind"} <= role.keys():
        return [Gvk(group=text_at(role, "apiGroup"), kind=text_at(role, "kind"))]
    return []


class _Index:
    def __init__(self, resources: list[Resource]) -> None:
        self.by_earlier_name: dict[str, list[Resource]] = defaultdict(list)
        self.by_original_namespace: dict[str, list[Resource]] = defaultdict(list)
        for resource in resources:
            self.by_original_namespace[resource.ids[0].namespace].append(resource)
            for name in {earlier.name for earlier in resource.earlier}:
                self.by_earlier_name[name].append(resource)


@dataclass
class _Referrer:
    resource: Resource
    index: _Index

    def follow(self, slot: Slot, kinds: list[Gvk]) -> None:
        value = slot.get()
        if isinstance(value, list):
            for position in range(len(value)):
                self.follow(Slot(value, position), kinds)
        elif isinstance(value, dict):
            self._follow_map(value, kinds)
        elif not is_null(value):
            found = self._choose(self._candidates(slot.text(), kinds))
            if len({candidate.name for candidate in found}) > 1:
                raise _ambiguous(found)
            if found:
                slot.set(found[0].name)

    def _follow_map(self, reference: dict[str, Any], kinds: list[Gvk]) -> None:
        if "name" not in reference:
            raise ManifestError("a reference that is a map needs a name")
        candidates = self._candidates(text_at(reference, "name"), kinds)
        if "namespace" in reference:
            candidates = self._in_namespace(candidates, text_at(reference, "namespace"))
        found = self._choose(candidates)
        if len({(candidate.name, candidate.namespace) for candidate in found}) > 1:
            raise _ambiguous(found)
        if found:
            reference["name"] = found[0].name
            if found[0].namespace:
                reference["namespace"] = found[0].namespace

    def _candidates(self, name: str, kinds: list[Gvk]) -> list[Resource]:
        return [
            other
            for other in self.index.by_earlier_name.get(name, ())
            if all(any(map(kind.selects, other.ids[:-1])) for kind in kinds)
            and (self._is_neighbour(other) or (other.id.kind == "ServiceAccount" and self._binds_namespace_of(other)))
        ]

    def _in_namespace(self, candidates: list[Resource], namespace: str) -> list[Resource]:
        """The name means an original namespace if any object in sight began there, else a current one."""
        began_there = self.index.by_original_namespace.get(namespace, ())
        if any(self._is_neighbour(other) or self._binds_namespace_of(other) for other in began_there):
            return [candidate for candidate in candidates if candidate.ids[0].namespace == namespace]
        return [candidate for candidate in candidates if candidate.id.namespace == namespace]

    def _is_neighbour(self, other: Resource) -> bool:
        namespaces = {self.resource.id.namespace, other.id.namespace}
        return len(namespaces) == 1 or NO_NAMESPACE in namespaces

    def _binds_namespace_of(self, other: Resource) -> bool:
        return self.resource.id.kind == "RoleBinding" and any(
            text_at(subject, "kind") == "ServiceAccount" and subject.get("namespace") == other.namespace
            for subject in subjects_of(self.resource)
        )

    def _choose(self, candidates: list[Resource]) -> list[Resource]:
        """Of several, prefer those that went through the same overlays as the referrer."""
        for lenient in (True, False):
            if len(candidates) > 1:
                candidates = [
                    other
                    for other in candidates
                    if _end_alike(other.prefixes, self.resource.prefixes, lenient)
                    and _end_alike(other.suffixes, self.resource.suffixes, lenient)
                ]
        return candidates


def _end_alike(ours: list[str], theirs: list[str], lenient: bool) -> bool:
    shared = min(len(ours), len(theirs))
    return ours[-shared:] == theirs[-shared:] if shared else lenient or ours == theirs


def _ambiguous(found: list[Resource]) -> ManifestError:
    return ManifestError(f"found multiple possible referrals: {', '.join(str(other.id) for other in found)}")

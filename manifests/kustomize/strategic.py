"""kustomize's strategic merge. It differs from the API server's in order, directives and keys."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from ...registry.meta.objects import Object
from ...registry.schema.node import Field, Node
from ..errors import ManifestError
from .scalars import Spelled, is_null, is_scalar, resolve, text_at, text_of
from .schemas import Schemas, child_schema, kind_schema

ABSENT: Any = object()
BLANK = Spelled(None, "")
DIRECTIVE = "$patch"


def merge(obj: Object, patch: Object, schemas: Schemas) -> Object | None:
    """The patched object, or None if the patch deletes it."""
    merged = _Merger(schemas).value(obj, deepcopy(patch), None)
    return None if merged is ABSENT else merged


@dataclass
class _Merger:
    schemas: Schemas

    def value(self, old: Any, patch: Any, field: Field | None) -> Any:
        """The whole object is visited, so blank fields and repeated keys go even where nothing is patched."""
        if is_null(patch):
            return ABSENT
        if is_null(old):
            if patch is ABSENT:
                return ABSENT if old == BLANK else old
            old = ABSENT
        given = [side for side in (old, patch) if side is not ABSENT]
        if len(set(map(_shape, given))) > 1:
            raise ManifestError(f"cannot patch {_shape(old)} with {_shape(patch)}")
        if isinstance(given[0], dict):
            return self._map(old, {} if patch is ABSENT else patch, field.node if field else None)
        if isinstance(given[0], list) and field and "merge" in field.patch_strategy:
            return self._list([] if old is ABSENT else old, [] if patch is ABSENT else patch, field)
        if is_scalar(given[0]) and isinstance(old, str) and resolve(old) != old:
            return text_of(given[-1])  # the old value was in quotes, and the new one inherits them
        return given[-1]

    def _map(self, old: Any, patch: Object, node: Node | None) -> Any:
        directive = _checked(patch.pop(DIRECTIVE, "merge"))
        if directive == "delete":
            return ABSENT
        if old is ABSENT or directive == "replace":
            old = {}
        typed = old or patch
        if node is None and "apiVersion" in typed:
            node = kind_schema(text_at(typed, "apiVersion"), text_at(typed, "kind"), self.schemas)
        merged = {}
        for key in old | patch:
            try:
                merged[key] = self.value(old.get(key, ABSENT), patch.get(key, ABSENT), child_schema(node, key))
            except ManifestError as error:
                raise ManifestError(f"{key}{'.' if error.__cause__ else ': '}{error}") from error
        return {key: value for key, value in merged.items() if value is not ABSENT}

    def _list(self, old: list[Any], patch: list[Any], field: Field) -> Any:
        marker = next((item for item in patch if isinstance(item, dict) and item.keys() == {DIRECTIVE}), None)
        directive = _checked(marker[DIRECTIVE]) if marker else "merge"
        if directive == "delete":
            return ABSENT
        old = [] if directive == "replace" else old
        patch = [item for item in patch if item is not marker]
        keys = (field.patch_key and field.node.keys) or tuple(filter(None, [field.patch_key]))
        if not keys:
            return list({text_of(item) if is_scalar(item) else id(item): item for item in [*patch, *old]}.values())
        if not all(any(_identity(item, keys)) for item in patch):
            if old:
                raise ManifestError(f"an item of the patch lacks the merge key {field.patch_key}")
            return patch
        used = tuple(key for key in keys if any(text_at(item, key) for item in [*patch, *old]))
        return self._keyed_list(old, patch, used, Field(field.node.item) if field.node.item else None)

    def _keyed_list(self, old: list[Any], patch: list[Any], keys: tuple[str, ...], field: Field | None) -> list[Any]:
        items: dict[Any, list[Any]] = {}
        for item in old:
            identity = _identity(item, keys)
            items.setdefault(identity if any(identity) else object(), []).append(item)
        changes: dict[Any, Any] = {}
        for item in patch:
            changes.setdefault(_identity(item, keys), item)
        if len(keys) > 1:
            # A port that gives its protocol on one side only is neither merged nor added.
            first = [new for new in changes if not any(_overlap(new, _identity(item, keys)) for item in old)]
        else:
            first = list(changes)
        merged = []
        for identity in dict.fromkeys([*first, *items]):
            twins = items.get(identity, [ABSENT])
            change = changes.get(identity, ABSENT)
            if twins[0] is not ABSENT and _is_ignored(change, identity):
                change = ABSENT
            item = self.value(twins[0], change, field)
            if item is not ABSENT and item != {}:
                merged.append(item if len(twins) == 1 else twins[-1])
        return merged


def _identity(item: Any, keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(text_at(item, key) for key in keys)


def _is_ignored(change: Any, identity: tuple[str, ...]) -> bool:
    """kustomize never replaces one item of a list, and deletes one only if all its keys are given."""
    directive = text_at(change, DIRECTIVE)
    return directive == "replace" or (directive == "delete" and not all(identity))


def _overlap(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    return all(one == other or not one or not other for one, other in zip(ours, theirs, strict=True))


def _checked(directive: Any) -> str:
    if directive not in ("merge", "replace", "delete"):
        raise ManifestError(f"unknown patch strategy {text_of(directive)!r}")
    return str(directive)


def _shape(value: Any) -> str:
    return "a map" if isinstance(value, dict) else "a list" if isinstance(value, list) else "a scalar"

"""kustomize's strategic merge. It differs from the API server's in order, directives and keys."""

from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...registry.meta.objects import Object
from ...registry.schema.node import Field, Node
from ..errors import ManifestError
from .keyed_lists import merge_items
from .scalars import ABSENT, in_style_of, is_blank, is_null, is_scalar, resolve, text_at, text_of
from .schemas import Schemas, child_schema, kind_schema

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
                return ABSENT if is_blank(old) else old
            old = ABSENT
        given = [side for side in (old, patch) if side is not ABSENT]
        if len(set(map(_shape, given))) > 1:
            raise ManifestError(f"cannot patch {_shape(old)} with {_shape(patch)}")
        if isinstance(given[0], dict):
            return self._map(old, {} if patch is ABSENT else patch, field.node if field else None)
        if isinstance(given[0], list) and field and "merge" in field.patch_strategy:
            return self._list(old, [] if patch is ABSENT else patch, field)
        if is_scalar(given[0]) and isinstance(old, str) and resolve(old) != old:
            return text_of(given[-1])  # the old value was in quotes, and the new one inherits them
        return given[-1] if old is ABSENT else in_style_of(old, given[-1])

    def _map(self, old: Any, patch: Object, node: Node | None) -> Any:
        directive = _checked(patch.pop(DIRECTIVE, "merge"))
        if directive == "delete":
            return ABSENT
        if old is ABSENT or directive == "replace":
            old = patch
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

    def _list(self, old: Any, patch: list[Any], field: Field) -> Any:
        directive = "replace" if old is ABSENT else _take_directive(patch)
        if directive == "delete":
            return ABSENT
        if directive == "replace":
            old = patch
        keys = (field.patch_key and field.node.keys) or tuple(filter(None, [field.patch_key]))
        if not keys:
            return list({text_of(item) if is_scalar(item) else id(item): item for item in [*patch, *old]}.values())
        item_field = Field(field.node.item) if field.node.item else None
        return merge_items(old, patch, keys, partial(self.value, field=item_field))


def _take_directive(patch: list[Any]) -> str:
    """The first item that has a directive speaks for the whole list, if it has nothing else."""
    first = next((item for item in patch if isinstance(item, dict) and DIRECTIVE in item), {})
    if len(first) != 1:
        return "merge"
    directive = _checked(first[DIRECTIVE])
    patch[:] = [item for item in patch if text_at(item, DIRECTIVE) != directive]
    return directive


def _checked(directive: Any) -> str:
    if directive not in ("merge", "replace", "delete"):
        raise ManifestError(f"unknown patch strategy {text_of(directive)!r}")
    return str(directive)


def _shape(value: Any) -> str:
    return "a map" if isinstance(value, dict) else "a list" if isinstance(value, list) else "a scalar"

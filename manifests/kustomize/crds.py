"""`crds:` files, which mark the fields of a custom kind with `x-kubernetes-*` extensions."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pydantic

from ..errors import ManifestError
from .configuration import Configuration, NameReference
from .fieldspec import FieldSpec
from .model import Model

MAX_FIELDS = 100_000
_REFERENCE = ("api-version", "kind", "name-key")
_LISTS = {
    "x-kubernetes-annotation": "commonAnnotations",
    "x-kubernetes-label-selector": "commonLabels",
    "x-kubernetes-identity": "namePrefix",
}


class Schema(Model):
    properties: dict[str, dict[str, Any]] = {}


class Definition(Model):
    content: Schema = pydantic.Field(Schema(), alias="schema")


def read_crds(document: Any) -> Configuration:
    """The document maps Go type names to schemas, which refer to each other by those names."""
    if not isinstance(document, dict) or "apiVersion" in document:
        raise ManifestError("expected a map from type names to OpenAPI definitions; a CRD belongs in `resources`")
    types = {name: Definition.parse(entry, lenient=True).content.properties for name, entry in document.items()}
    lists: dict[str, list[Any]] = defaultdict(list)
    for name in (name for name, fields in types.items() if {"apiVersion", "kind", "metadata"} <= fields.keys()):
        kind = name.rpartition(".")[2]
        for count, (path, marks) in enumerate(_fields(types, (name,))):
            if count > MAX_FIELDS:
                raise ManifestError(f"{name} has more than {MAX_FIELDS} fields")
            for mark in marks.keys() & _LISTS.keys():
                lists[_LISTS[mark]].append(FieldSpec(kind=kind, path=path))
            version, target, key = (marks.get(f"x-kubernetes-object-ref-{part}") for part in _REFERENCE)
            if version is not None and target is not None:
                specs = [FieldSpec(kind=kind, path=f"{path}/{key or 'name'}")]
                lists["nameReference"].append(NameReference(version=version, kind=target, field_specs=specs))
    return Configuration.parse(dict(lists))


def _fields(types: dict[str, dict[str, Any]], trail: tuple[str, ...]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each field below the last type of the trail, with the marks on it."""
    for name, schema in types.get(trail[-1], {}).items():
        marks = {key: value for key, value in schema.items() if isinstance(value, str)}
        yield name, marks
        if "$ref" in marks and marks["$ref"] not in trail:
            yield from ((f"{name}/{path}", below) for path, below in _fields(types, (*trail, marks["$ref"])))

"""StorageClass."""

from collections.abc import Iterator
from typing import Any

from ...helpers.storage_classes import DEFAULT_CLASS_MARKS
from ...meta import names, rules
from ...meta.field import Errors, Path, duplicate
from ...meta.objects import Object, annotations_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy, set_defaults
from ..podspec.node_selector import DEPRECATED_NODE_LABELS
from .classes import validate_driver_and_parameters, validate_unchanged

_BINDING, _TOPOLOGIES = Path("volumeBindingMode"), Path("allowedTopologies")


class StorageClassStrategy(Strategy):
    tells_empty_from_absent = True
    returns_deleted_object = True
    columns = (NAME, *map(Column, ("Provisioner", "ReclaimPolicy", "VolumeBindingMode", "AllowVolumeExpansion")), AGE)

    def default(self, obj: Object) -> None:
        set_defaults(obj, reclaimPolicy="Delete", volumeBindingMode="Immediate")

    def validate(self, obj: Object) -> Errors:
        yield from validate_driver_and_parameters(obj, "provisioner")
        yield from rules.one_of(obj["reclaimPolicy"] or None, Path("reclaimPolicy"), ("Delete", "Retain"))
        yield from rules.one_of(obj["volumeBindingMode"], _BINDING, ("Immediate", "WaitForFirstConsumer"))
        seen = set()
        for expressions, path in _topologies(obj):
            yield from rules.each(expressions, path, _validate_expression)
            yield from rules.unique_by(expressions, path, "key")
            meaning = frozenset((entry["key"], frozenset(entry["values"] or ())) for entry in expressions)
            if meaning in seen or not meaning:
                yield duplicate(path, "")
            seen.add(meaning)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_create(obj)
        yield from self.validate_metadata_update(obj, old)
        for name in ("parameters", "provisioner", "reclaimPolicy"):
            if self.features.since("1.36"):
                yield from rules.immutable(obj.get(name), old.get(name), Path(name))
            else:
                yield from validate_unchanged(obj, old, name)
        yield from rules.immutable(obj["volumeBindingMode"], old["volumeBindingMode"], _BINDING)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        for expressions, path in _topologies(obj):
            for index, expression in enumerate(expressions):
                if advice := DEPRECATED_NODE_LABELS.get(expression["key"]):
                    yield f"{path[index] / 'key'}: {advice}"

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        is_default = "true" in map(annotations_of(obj).get, DEFAULT_CLASS_MARKS)
        name = obj["metadata"]["name"] + (" (default)" if is_default else "")
        settings = (obj[field] for field in ("provisioner", "reclaimPolicy", "volumeBindingMode"))
        return [name, *settings, obj.get("allowVolumeExpansion", False), age(obj, now)]


def _topologies(obj: Object) -> Iterator[tuple[list[Object], Path]]:
    for index, term in enumerate(obj.get("allowedTopologies", ())):
        yield term.get("matchLabelExpressions", []), _TOPOLOGIES[index] / "matchLabelExpressions"


def _validate_expression(expression: Object, path: Path) -> Errors:
    yield from rules.present(expression["values"], path / "values")
    yield from rules.unique_by(expression["values"], path / "values")
    yield from rules.formatted(expression["key"], path / "key", names.qualified_name)


ENDPOINTS = {"": StorageClassStrategy}

"""RuntimeClass."""

from collections.abc import Iterator
from typing import Any

from ...meta import names
from ...meta.field import Errors, Path, duplicate
from ...meta.metadata import validate_labels
from ...meta.objects import Object, dig
from ...meta.rules import formatted, immutable, present_and_formatted
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy
from ...schema.go_structs import go_struct
from ..podspec.node_selector import DEPRECATED_NODE_LABELS
from ..podspec.resources import validate_overhead
from ..podspec.tolerations import validate_tolerations

_NODE_SELECTOR = Path("scheduling", "nodeSelector")


class RuntimeClassStrategy(Strategy):
    standard_finalizers_only = False
    allow_create_on_update = True
    allow_unconditional_update = False
    columns = (NAME, Column("Handler"), AGE)

    def validate(self, obj: Object) -> Errors:
        scheduling = obj.get("scheduling", {})
        validate_handler = present_and_formatted if self.features.since("1.36") else formatted
        yield from validate_handler(obj["handler"], Path("handler"), names.dns_label)
        yield from validate_overhead(dig(obj, "overhead", "podFixed") or {}, Path("overhead"))
        yield from validate_labels(scheduling.get("nodeSelector"), _NODE_SELECTOR)
        tolerations, path = scheduling.get("tolerations", []), Path("scheduling", "tolerations")
        yield from validate_tolerations(tolerations, path if self.features.since("1.35") else path / "tolerations")
        yield from _validate_distinct(tolerations, path)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from super().validate_update(obj, old)
        yield from immutable(obj["handler"], old["handler"], Path("handler"))

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        for key in dig(obj, "scheduling", "nodeSelector") or ():
            if key in DEPRECATED_NODE_LABELS:
                yield f"{_NODE_SELECTOR}: {DEPRECATED_NODE_LABELS[key]}"

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], obj["handler"], age(obj, now)]


def _validate_distinct(tolerations: list[Object], path: Path) -> Errors:
    seen = set()
    for index, toleration in enumerate(tolerations):
        identity = tuple(map(toleration.get, ("key", "operator", "value", "effect")))
        if identity in seen:
            yield duplicate(path[index], go_struct("core.v1.Toleration", toleration))
        seen.add(identity)


ENDPOINTS = {"": RuntimeClassStrategy}

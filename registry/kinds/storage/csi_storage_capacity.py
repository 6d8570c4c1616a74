"""CSIStorageCapacity."""

from collections.abc import Iterator

from ...meta import names
from ...meta.field import Errors, Path, invalid
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...meta.rules import IMMUTABLE, NON_NEGATIVE, formatted, immutable
from ...rest.strategy import Strategy
from ..podspec.node_selector import DEPRECATED_NODE_LABELS, term_warnings

_TOPOLOGY, _CLASS = Path("nodeTopology"), Path("storageClassName")


class CSIStorageCapacityStrategy(Strategy):
    allow_unconditional_update = False

    def validate(self, obj: Object) -> Errors:
        yield from validate_label_selector(obj.get("nodeTopology"), _TOPOLOGY)
        yield from formatted(obj["storageClassName"], _CLASS, names.dns_subdomain)
        if Quantity.parse(obj.get("capacity", "0")).sign < 0:
            yield invalid(Path("capacity"), obj["capacity"], NON_NEGATIVE)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_create(obj)
        yield from self.validate_metadata_update(obj, old)
        if obj.get("nodeTopology") != old.get("nodeTopology"):
            yield invalid(_TOPOLOGY, obj.get("nodeTopology"), IMMUTABLE)
        yield from immutable(obj["storageClassName"], old["storageClassName"], _CLASS)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        selector = obj.get("nodeTopology", {})
        yield from term_warnings(selector, _TOPOLOGY)
        for label in selector.get("matchLabels", ()):
            if advice := DEPRECATED_NODE_LABELS.get(label):
                yield f"{_TOPOLOGY / 'matchLabels' / label}: {advice}"

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)


ENDPOINTS = {"": CSIStorageCapacityStrategy}

"""ReplicationController: a ReplicaSet whose selector is a plain map, and whose template may be missing."""

from collections.abc import Iterator

from ...meta.field import Errors, required
from ...meta.objects import Object, dig
from ...meta.rules import present
from ...meta.selectors import Selector, format_label_map
from ...rest.scale import Scale
from ..apps.counts import validate_counts
from ..apps.replica_set import ReplicaSetStatusStrategy, ReplicaSetStrategy
from ..apps.workload import SELECTOR, SPEC, TEMPLATE, labels_mismatch, validate_runs_forever
from ..podspec.template import validate_template


class ReplicationControllerStrategy(ReplicaSetStrategy):
    checks_generate_name = False
    default_propagation = "Orphan"
    selectable = ("status.replicas",)

    def default(self, obj: Object) -> None:
        if labels := dig(obj, "spec", "template", "metadata", "labels"):
            obj["spec"]["selector"] = obj["spec"].get("selector") or dict(labels)
            obj["metadata"]["labels"] = obj["metadata"].get("labels") or dict(labels)
        super().default(obj)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        if not self.features.since("1.35"):  # each fault is reported twice: as on a create, and as on an update
            yield from self.validate_metadata(obj)
            yield from self.validate_spec(obj, old)
        yield from super().validate_update(obj, old)

    def validate_spec(self, obj: Object, old: Object | None) -> Errors:
        spec, template = obj["spec"], self.template(obj)
        yield from validate_counts(spec, SPEC, "minReadySeconds")
        yield from present(spec.get("selector"), SELECTOR)
        yield from validate_counts(spec, SPEC, "replicas")
        if template is None:
            yield required(TEMPLATE)
            return
        if not Selector.of_labels(spec.get("selector")).matches(template["metadata"].get("labels") or {}):
            yield from labels_mismatch(template)
        yield from validate_template(template, TEMPLATE, self.template(old), self.features)
        yield from validate_runs_forever(template, "ReplicationController")

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        """The real server has the two the wrong way round, and so warns about the template that is replaced."""
        return super().warnings_on_update(old, obj)

    def selector_cell(self, spec: Object) -> str:
        return format_label_map(spec["selector"])


class ReplicationControllerScale(Scale):
    def status(self, parent: Object) -> Object:
        selector = Selector.of_labels(parent["spec"]["selector"])
        return {"replicas": parent["status"]["replicas"], "selector": str(selector)}


ENDPOINTS = {
    "": ReplicationControllerStrategy,
    "status": ReplicaSetStatusStrategy,
    "scale": ReplicationControllerScale,
}

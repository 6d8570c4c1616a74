"""Pod."""

from collections.abc import Iterator

from ...fieldmanager.fieldset import FieldSet
from ...gocompat.text import plain
from ...helpers.containers import all_containers, is_windows
from ...helpers.pod_conditions import has_finished, set_condition
from ...helpers.pod_resources import qos_class
from ...meta import names
from ...meta.field import Errors, Path, forbidden
from ...meta.objects import Object, annotations_of, labels_of
from ...rest.request import Request
from ..podspec.affinity import merge_label_keys
from ..podspec.defaults import default_pod
from ..podspec.profiles import (
    app_armor_warnings,
    copy_app_armor_to_annotation,
    copy_app_armor_to_field,
    validate_profiles_agree,
)
from ..podspec.warnings import pod_warnings
from .binding import BindingHandler
from .eviction import EvictionHandler
from .pod_columns import PodPrinter
from .pod_ephemeral import EphemeralContainersStrategy
from .pod_log import LogHandler
from .pod_resize import ResizeStrategy
from .pod_rules import ANNOTATIONS, SPEC, PodWriteStrategy, validate_annotations_update
from .pod_status import PodStatusStrategy
from .pod_streams import ContainerStream, PortForward
from .pod_update import validate_spec_update
from .proxies import PodProxy


class PodStrategy(PodPrinter, PodWriteStrategy):
    reset_fields = FieldSet.of("status")
    returns_deleted_object = True
    selectable = (
        *("spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName", "spec.hostNetwork"),
        *("status.phase", "status.podIP", "status.nominatedNodeName"),
    )

    def default(self, obj: Object) -> None:
        default_pod(obj, self.features)

    async def begin_create(self, obj: Object, request: Request) -> None:
        spec, annotations = obj["spec"], annotations_of(obj)
        for container in all_containers(spec) if annotations and not is_windows(spec) else ():
            request.warnings += app_armor_warnings(container, spec, annotations, ANNOTATIONS)
            copy_app_armor_to_field(container, spec, annotations)
        for container in () if self.features.since("1.34") or is_windows(spec) else all_containers(spec):
            copy_app_armor_to_annotation(container, obj)

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        # The real server believes the QoS class that a new pod brings.
        qos = obj["status"].get("qosClass")
        obj["status"] = old["status"] if old else {"phase": "Pending", "qosClass": qos}

    def prepare_for_create(self, obj: Object) -> None:
        super().prepare_for_create(obj)
        obj["status"]["qosClass"] = obj["status"]["qosClass"] or qos_class(obj)
        merge_label_keys(obj["spec"], labels_of(obj), self.features)
        if obj["spec"].get("schedulingGates"):
            why = "Scheduling is blocked due to non-empty scheduling gates"
            set_condition(obj, self.clock.timestamp(), "PodScheduled", "False", reason="SchedulingGated", message=why)

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from self.validate_pod(obj, None)
        if spec.get("ephemeralContainers"):
            yield forbidden(SPEC / "ephemeralContainers", "cannot be set on create")
        if spec.get("nodeName") and spec.get("schedulingGates"):
            yield forbidden(SPEC / "nodeName", "cannot be set until all schedulingGates have been cleared")
        if annotations := annotations_of(obj):
            yield from validate_profiles_agree(annotations, spec, SPEC)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from super().validate_update(obj, old)
        yield from validate_annotations_update(obj, old)
        if obj["spec"] != old["spec"]:
            yield from validate_spec_update(obj["spec"], old["spec"])

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if faults := names.dns_label(obj["metadata"]["name"]):
            yield (
                "metadata.name: this is used in the Pod's hostname, which can result in surprising behavior; "
                f"a DNS label is recommended: {plain(faults)}"
            )
        yield from pod_warnings(obj, Path(), self.features, is_template=False)

    def grace_period(self, obj: Object, requested: int | None) -> int | None:
        if not obj["spec"].get("nodeName") or has_finished(obj):
            return 0
        return obj["spec"]["terminationGracePeriodSeconds"] if requested is None else requested

    def selectable_fields(self, obj: Object) -> dict[str, str]:
        return {"spec.hostNetwork": "false"} | super().selectable_fields(obj)

    def field_label(self, label: str) -> str:
        if label == "status.podIPs":  # the real server takes it, and finds it empty in every pod
            return label
        return super().field_label("spec.nodeName" if label == "spec.host" else label)


ENDPOINTS = {
    "": PodStrategy,
    "attach": ContainerStream,
    "binding": BindingHandler,
    "ephemeralcontainers": EphemeralContainersStrategy,
    "eviction": EvictionHandler,
    "exec": ContainerStream,
    "log": LogHandler,
    "portforward": PortForward,
    "proxy": PodProxy,
    "resize": ResizeStrategy,
    "status": PodStatusStrategy,
}

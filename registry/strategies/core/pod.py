"""Pod."""

from ...fieldmanager.fieldset import FieldSet
from ...meta.objects import Object
from ..base import StatusStrategy, Strategy
from ..podspec.defaults import default_pod
from ..podspec.usage import qos_class
from .binding import BindingHandler
from .pod_conditions import has_finished


class PodStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    generation_follows = ("spec",)
    returns_deleted_object = True
    selectable = (
        "spec.nodeName",
        "spec.restartPolicy",
        "spec.schedulerName",
        "spec.serviceAccountName",
        "status.phase",
        "status.podIP",
    )

    def default(self, obj: Object) -> None:
        default_pod(obj)

    def prepare_for_create(self, obj: Object) -> None:
        obj["status"] = {"phase": "Pending", "qosClass": qos_class(obj)}

    def grace_period(self, obj: Object, requested: int | None) -> int | None:
        if not obj["spec"].get("nodeName") or has_finished(obj):
            return 0
        return obj["spec"]["terminationGracePeriodSeconds"] if requested is None else requested


ENDPOINTS = {"": PodStrategy, "status": StatusStrategy, "binding": BindingHandler}

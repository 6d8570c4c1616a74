"""StatefulSet."""

from collections.abc import Iterator
from typing import Any

from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.objects import Object, dig, same
from ...meta.rules import formatted_if_set, non_negative, one_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.scale import Scale
from ...rest.strategy import StatusStrategy, set_defaults
from ...schema.go_structs import go_struct
from ...versions.features import Features
from ..podspec.claim_spec import claim_spec_warnings, default_claim_spec, validate_claim_spec
from ..podspec.defaults import round_amounts
from ..podspec.template import validate_template, validate_template_metadata
from .counts import STATUS, validate_collision_count, validate_counts, validate_shares
from .workload import (
    CONTAINER_COLUMNS,
    SPEC,
    TEMPLATE,
    WorkloadStrategy,
    container_cells,
    invalid_selector,
    labels_mismatch,
    selects,
    validate_runs_forever,
    validate_selector,
)

_CLAIMS = SPEC / "volumeClaimTemplates"
_RETENTION = "persistentVolumeClaimRetentionPolicy"
_FIXED_FIELDS = ("selector", "volumeClaimTemplates", "serviceName", "podManagementPolicy")
_ONLY_SOME_FIELDS_CHANGE = (
    "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', "
    f"'revisionHistoryLimit', '{_RETENTION}' and 'minReadySeconds' are forbidden"
)


class StatefulSetStrategy(WorkloadStrategy):
    gated_fields = {"MaxUnavailableStatefulSet": ("spec.updateStrategy.rollingUpdate.maxUnavailable",)}
    name_format = staticmethod(names.dns_label)
    names_its_pods = False
    columns = (NAME, Column("Ready"), AGE, *CONTAINER_COLUMNS)

    def default(self, obj: Object) -> None:
        spec, strategy = obj["spec"], obj["spec"]["updateStrategy"]
        set_defaults(spec, podManagementPolicy="OrderedReady", replicas=1, revisionHistoryLimit=10)
        if "type" not in strategy:
            set_defaults(strategy, type="RollingUpdate", rollingUpdate={})
        if strategy["type"] == "RollingUpdate" and "rollingUpdate" in strategy:
            set_defaults(strategy["rollingUpdate"], partition=0)
        set_defaults(spec.setdefault(_RETENTION, {}), whenDeleted="Retain", whenScaled="Retain")
        for claim in _claims(spec):
            claim |= {"apiVersion": "v1", "kind": "PersistentVolumeClaim"}
            default_claim_spec(claim["spec"])
            set_defaults(claim["status"], phase="Pending")
            for name in ("capacity", "allocatedResources"):
                round_amounts(claim["status"].get(name))
        super().default(obj)

    def validate_spec(self, obj: Object, old: Object | None) -> Errors:
        spec = obj["spec"]
        if (policy := spec["podManagementPolicy"]) not in ("OrderedReady", "Parallel"):
            yield invalid(SPEC / "podManagementPolicy", policy, "must be 'OrderedReady' or 'Parallel'")
        yield from _validate_strategy(spec["updateStrategy"], SPEC / "updateStrategy")
        for name in ("whenDeleted", "whenScaled"):
            yield from one_of(spec[_RETENTION][name], SPEC / _RETENTION / name, ("Retain", "Delete"))
        for index, claim in enumerate(_claims(spec) if not old and self.features.since("1.34") else ()):
            yield from validate_claim_spec(claim["spec"], _CLAIMS[index] / "spec")
        yield from validate_counts(spec, SPEC, "replicas", "minReadySeconds")
        yield from non_negative(dig(spec, "ordinals", "start"), SPEC / "ordinals" / "start")
        if not old:
            yield from formatted_if_set(spec["serviceName"], SPEC / "serviceName", names.dns_label)
        yield from validate_selector(spec["selector"], "statefulset")
        yield from _validate_pods(spec, self.template(old), self.features)
        yield from validate_runs_forever(spec["template"], "StatefulSet")
        if old and not all(same(spec.get(name), old["spec"].get(name)) for name in _FIXED_FIELDS):
            yield forbidden(SPEC, _ONLY_SOME_FIELDS_CHANGE)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        yield from super().warnings_on_create(obj)
        yield from _spec_warnings(obj["spec"], updating=False)

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        yield from super().warnings_on_update(obj, old)
        yield from _spec_warnings(obj["spec"], updating=True)

    def cells(self, obj: Object, now: float) -> list[Any]:
        ready = f"{obj['status'].get('readyReplicas', 0)}/{obj['spec']['replicas']}"
        return [obj["metadata"]["name"], ready, age(obj, now), *container_cells(self.template(obj))]


class StatefulSetStatusStrategy(StatusStrategy):
    def validate_status(self, obj: Object, old: Object) -> Errors:
        status, shares = obj["status"], ("readyReplicas", "currentReplicas", "updatedReplicas", "availableReplicas")
        yield from validate_counts(status, STATUS, "replicas", *shares, "observedGeneration", "collisionCount")
        yield from validate_shares(status, *shares, ready="status.readyReplicas")
        yield from validate_collision_count(status, old["status"])


def _claims(spec: Object) -> list[Object]:
    return spec.get("volumeClaimTemplates") or []


def _validate_strategy(strategy: Object, path: Path) -> Errors:
    rolling = strategy.get("rollingUpdate")
    if strategy["type"] == "RollingUpdate":
        yield from non_negative(dig(rolling, "partition"), path / "rollingUpdate" / "partition")
    elif strategy["type"] != "OnDelete":
        shown = go_struct("apps.v1.StatefulSetUpdateStrategy", strategy)
        yield invalid(path, shown, "must be 'RollingUpdate' or 'OnDelete'")
    elif rolling is not None:
        shown = go_struct("apps.v1.RollingUpdateStatefulSetStrategy", {"partition": 0} | rolling)
        yield invalid(path / "rollingUpdate", shown, "only allowed for updateStrategy 'RollingUpdate'")


def _validate_pods(spec: Object, old_template: Object | None, features: Features) -> Errors:
    selected = selects(spec["selector"], spec["template"])
    if selected is None:
        yield invalid_selector(spec["selector"], "")
        return
    if not selected:
        yield from labels_mismatch(spec["template"])
    if not features.since("1.34"):  # it checks little, and leaves the controller unable to create the pods
        yield from validate_template_metadata(spec["template"], TEMPLATE)
        return
    errors = list(validate_template(_as_run(spec), TEMPLATE, old_template, features))
    # The real server checks the template's labels and annotations a second time.
    repeated = [error for error in errors if str(error.path).startswith((f"{TEMPLATE}.labels", f"{TEMPLATE}.annot"))]
    yield from errors + repeated


def _as_run(spec: Object) -> Object:
    """The template as the controller uses it: it sets the pod's host name, and adds a volume for each claim."""
    template: Object = spec["template"]
    pod = {name: value for name, value in template["spec"].items() if name not in ("hostname", "subdomain")}
    if claimed := dict.fromkeys(claim["metadata"].get("name", "") for claim in _claims(spec)):
        pod["volumes"] = [
            *({"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claimed),
            *(volume for volume in pod.get("volumes") or () if volume["name"] not in claimed),
        ]
    return template | {"spec": pod}


def _spec_warnings(spec: Object, *, updating: bool) -> Iterator[str]:
    for index, claim in enumerate(_claims(spec)):
        yield from claim_spec_warnings(claim["spec"], _CLAIMS[index] / "Spec" if updating else _CLAIMS[index])
    if spec["revisionHistoryLimit"] < 0:
        effect = "a negative value retains all historical revisions"
        yield f"spec.revisionHistoryLimit: {effect}; a value >= 0 is recommended"


ENDPOINTS = {"": StatefulSetStrategy, "status": StatefulSetStatusStrategy, "scale": Scale}

"""Job."""

from collections.abc import Iterator
from typing import Any

from ...gocompat.text import quote
from ...gocompat.times import parse_time
from ...meta import names
from ...meta.errors import bad_request
from ...meta.field import Errors, invalid, required
from ...meta.metadata import METADATA, validate_label_selector
from ...meta.objects import Object, condition_of, dig
from ...meta.rules import immutable
from ...meta.selectors import format_label_selector
from ...rest.printers import AGE, NAME, Column, age, since
from ...rest.strategy import set_defaults
from ...schema.go_structs import immutable_struct
from ...versions.features import Features
from ..apps.workload import (
    SELECTOR,
    SPEC,
    TEMPLATE,
    WIDE_COLUMNS,
    WorkloadStrategy,
    container_cells,
    invalid_selector,
    labels_mismatch,
    selects,
)
from .job_spec import default_failure_policy, is_indexed, job_spec_warnings, validate_job_spec
from .job_status import COMPLETE, CRITERIA_MET, FAILED, FAILURE_TARGET, JobStatusStrategy
from .job_store import JobStore
from .template_changes import validate_template_change

UID_LABEL, NAME_LABEL = "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"

_FIXED_FIELDS = ("completionMode", "backoffLimitPerIndex", "managedBy")
_FIXED_POLICIES = {"podFailurePolicy": "batch.v1.PodFailurePolicy", "successPolicy": "batch.v1.SuccessPolicy"}


class JobStrategy(WorkloadStrategy):
    default_propagation = "Orphan"
    columns = (NAME, Column("Status"), Column("Completions"), Column("Duration"), AGE, *WIDE_COLUMNS)

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        if "parallelism" not in spec:
            set_defaults(spec, parallelism=1, completions=1)
        set_defaults(spec, completionMode="NonIndexed", suspend=False, manualSelector=False)
        set_defaults(spec, backoffLimit=2**31 - 1 if "backoffLimitPerIndex" in spec else 6)
        set_defaults(spec, podReplacementPolicy="Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")
        if (labels := spec["template"]["metadata"].get("labels")) and not obj["metadata"].get("labels"):
            obj["metadata"]["labels"] = labels  # not a copy: the labels that a create generates show in both
        default_failure_policy(spec)
        super().default(obj)

    def prepare_for_create(self, obj: Object) -> None:
        spec = obj["spec"]
        if not spec["manualSelector"]:
            set_defaults(spec["template"]["metadata"].setdefault("labels", {}), **_generated_labels(obj))
            spec.setdefault("selector", {}).setdefault("matchLabels", {}).setdefault(UID_LABEL, obj["metadata"]["uid"])
        super().prepare_for_create(obj)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        # The real server reports most faults twice: as on a create, and as on an update.
        yield from self.validate_metadata(obj)
        yield from self.validate_spec(obj, old)
        yield from self.validate_metadata_update(obj, old)
        yield from _validate_selected_spec(obj["spec"], self.template(old), self.features)
        yield from _validate_changes(obj["spec"], old, self.features)

    def validate_spec(self, obj: Object, old: Object | None) -> Errors:
        spec, name = obj["spec"], obj["metadata"].get("name", "")
        if not spec["manualSelector"] and "selector" in spec:
            yield from _validate_generated_selector(obj, old)
        yield from _validate_selected_spec(spec, self.template(old), self.features)
        last_index = spec.get("completions", 0) - 1
        if is_indexed(spec) and last_index >= 0 and names.dns_label(host := f"{name}-{last_index}"):
            yield invalid(METADATA / "name", name, f"will not able to create pod with invalid DNS label: {host}")

    def spec_warnings(self, obj: Object) -> Iterator[str]:
        return job_spec_warnings(obj["spec"], SPEC)

    def selectable_fields(self, obj: Object) -> dict[str, str]:
        return {"status.successful": str(obj["status"].get("succeeded", 0))}

    def field_label(self, label: str) -> str:
        if label not in ("metadata.name", "metadata.namespace", "status.successful"):
            raise bad_request(f"field label {quote(label)} not supported for Job")
        return label

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        wanted = spec.get("completions", f"1 of {spec['parallelism']}" if spec["parallelism"] > 1 else 1)
        end = parse_time(status["completionTime"]) if status.get("completionTime") else now
        return [
            obj["metadata"]["name"],
            _state(obj, self.features),
            f"{status.get('succeeded', 0)}/{wanted}",
            since(status["startTime"], end) if status.get("startTime") else "",
            age(obj, now),
            *container_cells(spec["template"]),
            format_label_selector(spec.get("selector")),
        ]


def _generated_labels(job: Object) -> dict[str, str]:
    name, uid = job["metadata"].get("name", ""), job["metadata"]["uid"]
    return {"controller-uid": uid, "job-name": name, UID_LABEL: uid, NAME_LABEL: name}


def _validate_generated_selector(job: Object, old: Object | None) -> Errors:
    spec, expected, path = job["spec"], _generated_labels(job), TEMPLATE / "metadata" / "labels"
    if old and not {UID_LABEL, NAME_LABEL} <= old["spec"]["template"]["metadata"].get("labels", {}).keys():
        del expected[UID_LABEL], expected[NAME_LABEL]
    labels = spec["template"]["metadata"].get("labels") or {}
    for key, value in expected.items():
        if key not in labels:
            yield required(path[key], f"must be '{value}'")
        elif labels[key] != value:
            yield invalid(path[key], dict(sorted(labels.items())), f"must be '{value}'")
    if selects(spec["selector"], {"metadata": {"labels": expected}}) is False:
        yield invalid_selector(spec["selector"], "`selector` not auto-generated")


def _validate_selected_spec(spec: Object, old_template: Object | None, features: Features) -> Errors:
    yield from validate_job_spec(spec, SPEC, old_template, features)
    if "selector" not in spec:
        yield required(SELECTOR)
    yield from validate_label_selector(spec.get("selector"), SELECTOR)
    if selects(spec.get("selector"), spec["template"]) is False:
        yield from labels_mismatch(spec["template"])


def _validate_changes(spec: Object, old: Object, features: Features) -> Errors:
    before, completions = old["spec"], spec.get("completions")
    if not is_indexed(spec):
        yield from immutable(completions, before.get("completions"), SPEC / "completions")
    elif completions not in (None, before.get("completions"), spec["parallelism"]):
        yield invalid(SPEC / "completions", completions, "can only be modified in tandem with spec.parallelism")
    yield from immutable(spec.get("selector"), before.get("selector"), SELECTOR)
    yield from validate_template_change(spec["template"], old, features)
    for name in _FIXED_FIELDS:
        yield from immutable(spec.get(name), before.get(name), SPEC / name)
    for name, type_name in _FIXED_POLICIES.items():
        yield from immutable_struct(type_name, spec.get(name), before.get(name), SPEC / name)


def _state(job: Object, features: Features) -> str:
    leaving = "deletionTimestamp" in job["metadata"]
    states = [COMPLETE, FAILED] if leaving else [COMPLETE, FAILED, "Suspended", FAILURE_TARGET]
    if not leaving and features.since("1.34"):
        states.append(CRITERIA_MET)
    reached = (state for state in states if dig(condition_of(job, state), "status") == "True")
    return next(reached, "Terminating" if leaving else "Running")


ENDPOINTS = {"": JobStrategy, "status": JobStatusStrategy}
STORE = JobStore

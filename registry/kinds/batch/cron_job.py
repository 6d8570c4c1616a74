"""CronJob."""

import re
from collections.abc import Iterator
from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...gocompat.text import byte_length
from ...meta import names
from ...meta.cron import CronError, load_zone, parse_schedule
from ...meta.field import Errors, Path, invalid, not_supported, required
from ...meta.metadata import METADATA
from ...meta.objects import Object
from ...meta.rules import one_of
from ...rest.printers import AGE, NAME, Column, age, since
from ...rest.strategy import Strategy, set_defaults
from ..apps.counts import validate_counts
from ..apps.workload import SPEC, WIDE_COLUMNS, WorkloadStrategy, container_cells
from .job_spec import default_failure_policy, job_spec_warnings, validate_job_spec

MAX_NAME_BYTES = 52  # the controller adds 11 to name a Job, and that name must fit in a label

_JOB_SPEC = SPEC / "jobTemplate" / "spec"
_is_zone_part = re.compile(r"(?!-|\.\.?$)[-A-Za-z0-9._+]{1,14}").fullmatch


class CronJobStrategy(WorkloadStrategy):
    template_at = ("spec", "jobTemplate", "spec", "template")
    columns = (
        *(NAME, Column("Schedule"), Column("Timezone"), Column("Suspend", "boolean"), Column("Active", "integer")),
        *(Column("Last Schedule"), AGE, *WIDE_COLUMNS),
    )

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        set_defaults(spec, concurrencyPolicy="Allow", suspend=False)
        set_defaults(spec, successfulJobsHistoryLimit=3, failedJobsHistoryLimit=1)
        if self.features.since("1.34"):
            default_failure_policy(spec["jobTemplate"]["spec"])
        super().default(obj)

    def validate_spec(self, obj: Object, old: Object | None) -> Errors:
        spec, job = obj["spec"], obj["spec"]["jobTemplate"]["spec"]
        yield from _validate_schedule(spec["schedule"], SPEC / "schedule")
        yield from validate_counts(spec, SPEC, "startingDeadlineSeconds")
        if "timeZone" in spec:
            yield from _validate_zone(spec["timeZone"], SPEC / "timeZone")
        yield from one_of(spec["concurrencyPolicy"], SPEC / "concurrencyPolicy", ("Allow", "Forbid", "Replace"))
        yield from validate_job_spec(job, _JOB_SPEC, self.template(old), self.features)
        if "selector" in job:
            yield invalid(_JOB_SPEC / "selector", job["selector"], "`selector` will be auto-generated")
        if job.get("manualSelector"):
            yield not_supported(_JOB_SPEC / "manualSelector", True, ("nil", "false"))
        yield from validate_counts(spec, SPEC, "successfulJobsHistoryLimit", "failedJobsHistoryLimit")
        if not old and byte_length(name := obj["metadata"].get("name", "")) > MAX_NAME_BYTES:
            yield invalid(METADATA / "name", name, names.longer_than(MAX_NAME_BYTES))

    def spec_warnings(self, obj: Object) -> Iterator[str]:
        return job_spec_warnings(obj["spec"]["jobTemplate"]["spec"], _JOB_SPEC)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, last = obj["spec"], obj["status"].get("lastScheduleTime")
        return [
            obj["metadata"]["name"],
            spec["schedule"],
            spec.get("timeZone", "<none>"),
            str(spec["suspend"]),
            len(obj["status"].get("active", ())),
            since(last, now) if last else "<none>",
            age(obj, now),
            *container_cells(self.template(obj)),
            "<none>",
        ]


class CronJobStatusStrategy(Strategy):
    reset_fields = FieldSet.of("spec")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        """The real server takes any status."""
        yield from ()


def _validate_schedule(schedule: str, path: Path) -> Errors:
    if not schedule:
        yield required(path)
        return
    try:
        parse_schedule(schedule)
    except CronError as error:
        yield invalid(path, schedule, str(error))
    if "TZ" in schedule:
        yield invalid(path, schedule, "cannot use TZ or CRON_TZ in schedule, use timeZone field instead")


def _validate_zone(name: str, path: Path) -> Errors:
    if not name:
        yield invalid(path, name, "timeZone must be nil or non-empty string")
        return
    if not all(map(_is_zone_part, name.split("/"))):
        yield invalid(path, name, f"unknown time zone {name}")
        return
    if name.lower() == "local":
        yield invalid(
            path, name, "timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones"
        )
    try:
        load_zone(name)
    except CronError as error:
        yield invalid(path, name, str(error))


ENDPOINTS = {"": CronJobStrategy, "status": CronJobStatusStrategy}

"""Starts a CronJob's Jobs, lists those that run, and trims the history of those that have ended."""

from collections.abc import Collection, Hashable, Iterable
from datetime import datetime
from functools import partial

from ....registry.gocompat.text import quote
from ....registry.gocompat.times import format_time
from ....registry.kinds.batch.job_status import COMPLETE, FAILED
from ....registry.meta.cron import CronError, load_zone, parse_schedule
from ....registry.meta.errors import ApiError
from ....registry.meta.objects import Object, annotations_of, controller_of, labels_of
from ....registry.rest.records import key_for
from ...runtime.events import reference_to
from ...runtime.owners import is_leaving, owner_reference
from ..job.ending import JOBS, ending_of
from ..owner import Owner, is_namespace_ending
from .history import History
from .timetable import NeverDue, Times, times_of

_SCHEDULED_AT = "batch.kubernetes.io/cronjob-scheduled-timestamp"
_HISTORY_LIMITS = {COMPLETE: "successfulJobsHistoryLimit", FAILED: "failedJobsHistoryLimit"}
_SEE_MANUAL = "see https://kubernetes.io/docs/concepts/workloads/controllers/cron-jobs/ for more details"
_TOO_MANY_MISSED = "too many missed start times. Set or decrease .spec.startingDeadlineSeconds or check clock skew"
_FORBIDDEN = "Not starting job because prior execution is running and concurrency policy is Forbid"


def _running_by_parent(job: Object) -> Iterable[Hashable]:
    """By name, so that a CronJob that is made again takes on the Jobs of the old one."""
    if (parent := controller_of(job)) and not ending_of(job):
        yield job["metadata"]["namespace"], parent["name"]


class CronJobs(Owner):
    component = "cronjob-controller"
    resource, kind = "cronjobs.batch", "CronJob"
    dependents = ()

    def watch(self) -> None:
        super().watch()
        self._jobs = self.follow_owned(JOBS, self.kind)
        self._history = History()
        self.observe(JOBS, self._history.job_changed)

    async def reconcile(self, cron_job: Object) -> None:
        status = dict(cron_job["status"])
        self._review_jobs(cron_job, status)
        try:
            if not is_leaving(cron_job) and not cron_job["spec"]["suspend"]:
                await self._follow_schedule(cron_job, status)
        finally:
            await self.report(cron_job, status)
            await self._trim_history(cron_job)

    def _running_jobs(self, cron_job: Object) -> Collection[Object]:
        meta = cron_job["metadata"]
        return self._jobs.lookup(_running_by_parent, (meta["namespace"], meta["name"]))

    def _job_at(self, reference: Object) -> Object | None:
        return self._jobs.get(reference.get("namespace", ""), reference.get("name", ""))

    def _review_jobs(self, cron_job: Object, status: Object) -> None:
        status["active"] = [found for found in status.get("active", ()) if self._is_running(cron_job, found)]
        listed = {reference.get("uid") for reference in status["active"]}
        for meta in (job["metadata"] for job in self._running_jobs(cron_job)):
            if meta["uid"] not in listed:
                why = f"Saw a job that the controller did not create or forgot: {meta['name']}"
                self.events.warning(cron_job, "UnexpectedJob", why)
        if (success := self._history.last_success(cron_job)) > status.get("lastSuccessfulTime", ""):
            status["lastSuccessfulTime"] = success

    def _is_running(self, cron_job: Object, reference: Object) -> bool:
        job, name = self._job_at(reference), reference.get("name", "")
        if job is None or job["metadata"]["uid"] != reference.get("uid"):
            self.events.normal(cron_job, "MissingJob", f"Active job went missing: {name}")
            return False
        if ending := ending_of(job):
            self.events.normal(cron_job, "SawCompletedJob", f"Saw completed job: {name}, condition: {ending['type']}")
        return not ending

    def _times(self, cron_job: Object) -> Times:
        text = cron_job["spec"]["schedule"]
        if "TZ" in text:
            why = f"CRON_TZ or TZ used in schedule {quote(text)} is not officially supported, {_SEE_MANUAL}"
            self.events.warning(cron_job, "UnsupportedSchedule", why)
        try:
            return times_of(cron_job, parse_schedule(text, cron_job["spec"].get("timeZone")), self.clock.now())
        except CronError as error:
            self.events.warning(cron_job, "UnparseableSchedule", f"unparseable schedule: {quote(text)} : {error}")
        except NeverDue:
            why = f"invalid schedule: {text} : time difference between two schedules is less than 1 second"
            self.events.warning(cron_job, "InvalidSchedule", why)
        return Times()

    async def _follow_schedule(self, cron_job: Object, status: Object) -> None:
        times = self._times(cron_job)
        if times.coming:
            self.enqueue_at(key_for(cron_job), times.coming)
        if times.has_missed_many:
            self.events.warning(cron_job, "TooManyMissedTimes", _TOO_MANY_MISSED)
        if times.due is not None:
            await self._start_job(cron_job, times.due, status)

    async def _start_job(self, cron_job: Object, due: float, status: Object) -> None:
        wanted, policy = _new_job(cron_job, due), cron_job["spec"]["concurrencyPolicy"]
        if any(reference.get("name") == wanted["metadata"]["name"] for reference in status["active"]):
            return
        if status["active"] and policy == "Forbid":
            self.events.normal(cron_job, "JobAlreadyActive", _FORBIDDEN)
            return
        while status["active"] and policy == "Replace":
            if job := self._job_at(status["active"][0]):
                await self._delete_job(cron_job, job)
            del status["active"][0]
        job = self._jobs.objects.get(key_for(wanted)) or await self._create_job(cron_job, wanted)
        if (controller_of(job) or {}).get("uid") == cron_job["metadata"]["uid"]:
            status["active"].append(reference_to(job))
            status["lastScheduleTime"] = format_time(due)

    async def _create_job(self, cron_job: Object, wanted: Object) -> Object:
        try:
            job = await self.client.create(JOBS, wanted)
        except ApiError as error:
            if not is_namespace_ending(error):
                self.events.warning(cron_job, "FailedCreate", f"Error creating job: {error}")
            raise
        self.events.normal(cron_job, "SuccessfulCreate", f"Created job {job['metadata']['name']}")
        return job

    async def _trim_history(self, cron_job: Object) -> None:
        for outcome, limit in _HISTORY_LIMITS.items():
            keys = self._history.beyond(cron_job, outcome, cron_job["spec"][limit])
            excess = (self._jobs.objects[key] for key in keys)
            await self.each([job for job in excess if not is_leaving(job)], partial(self._delete_job, cron_job))

    async def _delete_job(self, cron_job: Object, job: Object) -> None:
        try:
            await self.delete(JOBS, job, propagationPolicy="Background")
        except ApiError as error:
            self.events.warning(cron_job, "FailedDelete", f"Deleted job: {error}")
            raise
        self.events.normal(cron_job, "SuccessfulDelete", f"Deleted job {job['metadata']['name']}")


def _new_job(cron_job: Object, due: float) -> Object:
    template, meta = cron_job["spec"]["jobTemplate"], cron_job["metadata"]
    local = datetime.fromtimestamp(due, load_zone(cron_job["spec"].get("timeZone", "UTC")))
    return {
        "metadata": {
            "name": f"{meta['name']}-{int(due // 60)}",
            "namespace": meta["namespace"],
            "labels": labels_of(template),
            "annotations": annotations_of(template) | {_SCHEDULED_AT: local.isoformat().replace("+00:00", "Z")},
            "ownerReferences": [owner_reference(cron_job)],
        },
        "spec": template["spec"],
    }

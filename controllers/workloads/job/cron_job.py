"""CronJob: a Job at each time of a schedule."""

from email.utils import formatdate

from ....registry.gocompat.times import format_time, parse_time
from ....registry.kinds.batch.job_status import COMPLETE, FAILED
from ....registry.meta.cron import CronError, Interval, Schedule, parse_schedule
from ....registry.meta.errors import ApiError
from ....registry.meta.objects import Object, annotations_of, labels_of
from ....registry.rest.records import key_for
from ...runtime.conditions import true_condition
from ...runtime.events import reference_to
from ...runtime.owners import is_leaving, owner_reference
from ..owner import Owner
from .ending import JOBS, ending_of

_SCHEDULED_AT = "batch.kubernetes.io/cronjob-scheduled-timestamp"
_HISTORY_LIMITS = {COMPLETE: "successfulJobsHistoryLimit", FAILED: "failedJobsHistoryLimit"}


class CronJobs(Owner):
    component = "cronjob-controller"
    resource, kind = "cronjobs.batch", "CronJob"

    def watch(self) -> None:
        self.owners = self.follow(self.resource)
        self._jobs = self.follow_owned(JOBS, self.kind)

    async def reconcile(self, cron_job: Object) -> None:
        jobs, status = self.owned(cron_job, JOBS), dict(cron_job["status"])
        status["active"] = [
            reference for reference in status.get("active", ()) if self._is_running(cron_job, reference)
        ]
        if ends := [job["status"]["completionTime"] for job in jobs if true_condition(job, COMPLETE)]:
            status["lastSuccessfulTime"] = max(*ends, status.get("lastSuccessfulTime", ""))
        try:
            if not is_leaving(cron_job) and not cron_job["spec"]["suspend"]:
                await self._follow_schedule(cron_job, status)
        except CronError as error:
            self.events.warning(
                cron_job, "UnparseableSchedule", f'unparseable schedule: "{cron_job["spec"]["schedule"]}" : {error}'
            )
        finally:
            await self.report(cron_job, status)
        for outcome, limit in _HISTORY_LIMITS.items():
            ended = sorted((job for job in jobs if true_condition(job, outcome) and not is_leaving(job)), key=_start)
            for job in ended[: max(len(ended) - cron_job["spec"][limit], 0)]:
                await self._delete_job(cron_job, job)

    def _job_at(self, cron_job: Object, reference: Object) -> Object | None:
        job = self._jobs.get(cron_job["metadata"]["namespace"], reference.get("name", ""))
        return job if job and job["metadata"]["uid"] == reference.get("uid") else None

    def _is_running(self, cron_job: Object, reference: Object) -> bool:
        job = self._job_at(cron_job, reference)
        if job is None:
            self.events.normal(cron_job, "MissingJob", f"Active job went missing: {reference.get('name', '')}")
        elif ending := ending_of(job):
            self.events.normal(
                cron_job, "SawCompletedJob", f"Saw completed job: {reference['name']}, condition: {ending['type']}"
            )
        return job is not None and not ending_of(job)

    async def _follow_schedule(self, cron_job: Object, status: Object) -> None:
        spec, now = cron_job["spec"], self.clock.now()
        schedule = parse_schedule(spec["schedule"], spec.get("timeZone"))
        since = parse_time(status.get("lastScheduleTime") or cron_job["metadata"]["creationTimestamp"])
        due = _latest(schedule, since, now)
        if coming := schedule.next(due or since):
            self.enqueue_at(key_for(cron_job), coming)
        if due is None:
            return
        if now // 1 > due + spec.get("startingDeadlineSeconds", now):
            when = formatdate(due).replace("-0000", "+0000")
            self.events.warning(cron_job, "MissSchedule", f"Missed scheduled time to start a job: {when}")
        elif status["active"] and spec["concurrencyPolicy"] == "Forbid":
            why = "Not starting job because prior execution is running and concurrency policy is Forbid"
            self.events.normal(cron_job, "JobAlreadyActive", why)
        else:
            while status["active"] and spec["concurrencyPolicy"] == "Replace":
                if job := self._job_at(cron_job, status["active"][-1]):
                    await self._delete_job(cron_job, job)
                status["active"].pop()
            await self._start_job(cron_job, due, status)

    async def _start_job(self, cron_job: Object, due: float, status: Object) -> None:
        wanted = _new_job(cron_job, due)
        job = self._jobs.objects.get(key_for(wanted))  # from a sync that could not report it
        if job is None:
            try:
                job = await self.client.create(JOBS, wanted)
            except ApiError as error:
                self.events.warning(cron_job, "FailedCreate", f"Error creating job: {error}")
                raise
            self.events.normal(cron_job, "SuccessfulCreate", f"Created job {job['metadata']['name']}")
        is_listed = any(reference["uid"] == job["metadata"]["uid"] for reference in status["active"])
        if owner_reference(cron_job) in job["metadata"].get("ownerReferences", ()) and not is_listed:
            status["active"].append(reference_to(job))
        status["lastScheduleTime"] = format_time(due)

    async def _delete_job(self, cron_job: Object, job: Object) -> None:
        await self.delete(JOBS, job, propagationPolicy="Background")
        self.events.normal(cron_job, "SuccessfulDelete", f"Deleted job {job['metadata']['name']}")


def _start(job: Object) -> tuple[str, str]:
    return job["status"].get("startTime", ""), job["metadata"]["name"]


def _latest(schedule: Schedule, since: float, now: float) -> float | None:
    """The last time after `since` that has come. It looks back ever further, so that a long gap costs little."""
    if isinstance(schedule, Interval):
        return since + periods * schedule.seconds if (periods := (now - since) // schedule.seconds) > 0 else None
    reach, latest = 60, None
    while True:
        moment = schedule.next(max(now - reach, since))
        while moment is not None and moment <= now:
            latest, moment = moment, schedule.next(moment)
        if latest or now - reach <= since:
            return latest
        reach *= 4


def _new_job(cron_job: Object, due: float) -> Object:
    template, meta = cron_job["spec"]["jobTemplate"], cron_job["metadata"]
    return {
        "metadata": {
            "name": f"{meta['name']}-{int(due // 60)}",
            "namespace": meta["namespace"],
            "labels": labels_of(template),
            "annotations": annotations_of(template) | {_SCHEDULED_AT: format_time(due)},
            "ownerReferences": [owner_reference(cron_job)],
        },
        "spec": template["spec"],
    }

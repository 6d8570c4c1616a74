"""One check, from the manifests to the report."""

from collections.abc import Awaitable

from ...controllers.manager import NotSettled
from ...manifests.gathering import Unreadable
from ...manifests.places import Manifest
from ..instance import Instance
from .applier import Applier, Options
from .findings import Finding, Report
from .order import Stage, in_stages
from .rehearsals import hear_pod_warnings, pass_delays, start_job
from .supplies import Supplies
from .survey import Survey

_SETTLE_SECONDS = 600


async def check(instance: Instance, entries: list[Manifest | Unreadable], options: Options) -> Report:
    report = Report([entry for entry in entries if isinstance(entry, Manifest)])
    unreadable = (entry for entry in entries if isinstance(entry, Unreadable))
    report.extend(Finding("error", "Unreadable", message, place=place) for place, message in unreadable)
    await _Check(instance, options, report).run()
    report.skipped_webhooks = instance.registry.dialer.skipped
    return report


class _Check:
    def __init__(self, instance: Instance, options: Options, report: Report) -> None:
        self._instance, self._options, self._report = instance, options, report
        self._registry = instance.registry
        self._applier = Applier(self._registry, options, report)
        self._tried: list[Manifest] = []
        self._is_restless = False

    async def run(self) -> None:
        await self._settle()
        settings, stored = self._instance.settings, self._applier.stored
        supplies = Supplies(self._registry, self._options.namespace)
        survey = Survey(self._registry, supplies, self._report)
        has_programs = bool(settings.programs or settings.program_files)
        for stage, manifests in in_stages(self._report.manifests, self._options.namespace, has_programs=has_programs):
            await self._apply(manifests)
            if stage == Stage.EARLY_HOOKS:  # Helm waits for them before it makes anything else
                self._survey(survey, supplies, manifests)
        await self._wait_for(pass_delays(self._instance.controllers, survey, list(stored.values())))
        self._survey(survey, supplies, self._tried)

    async def _apply(self, manifests: list[Manifest]) -> None:
        await self._applier.make_namespaces(manifests)
        await self._settle()
        for manifest in manifests:
            await self._applier.apply(manifest)
            if stored := self._applier.stored.get(manifest):
                await hear_pod_warnings(self._registry, self._report, manifest, stored)
                if (stored["apiVersion"], stored["kind"]) == ("batch/v1", "CronJob") and not stored["spec"]["suspend"]:
                    await start_job(self._registry, self._report, manifest, stored)
        self._tried += manifests
        await self._settle()

    async def _settle(self) -> None:
        await self._wait_for(self._instance.controllers.settle(_SETTLE_SECONDS))

    async def _wait_for(self, rest: Awaitable[None]) -> None:
        try:
            await rest
        except NotSettled as error:
            if not self._is_restless:
                self._report.add("error", "NotSettled", str(error), None)
            self._is_restless = True

    def _survey(self, survey: Survey, supplies: Supplies, manifests: list[Manifest]) -> None:
        stored = self._applier.stored
        supplies.expect(stored.values(), (manifest.obj for manifest in self._tried if manifest not in stored))
        survey.look_at({manifest: stored[manifest] for manifest in manifests if manifest in stored})

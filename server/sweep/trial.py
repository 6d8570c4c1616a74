"""One run of the scenario, as its cluster sees it: the requests, the one fault, and the state at the end."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.meta.users import Access
from ...storage.log import ALL_RESOURCES
from ...storage.record import Change
from ..control.crashes import sender_of
from ..control.effects import Effect
from ..control.faults import FixedFault, Matcher
from ..control.matchable import check_requests
from ..control.request_log import LoggedRequest
from ..control.rules import FaultRule
from ..instance import Instance
from .comparison import Baseline
from .options import SweepOptions
from .state import EndState, is_compared

_TICK, _QUIET_TICKS = 0.05, 5
_RETRY_SECONDS = 1.5  # a client that was struck gets this long to try again, which a 429 tells it to do after 1 s


@dataclass(frozen=True)
class Sighting:
    access: Access  # as it came, before a name was generated
    logged: LoggedRequest
    is_chosen: bool
    may_crash: bool  # it came from a container that would be started again


class Trial:
    """A clean run, unless it has the arguments of a `fault`, and a baseline to compare with."""

    state: EndState

    def __init__(self, options: SweepOptions, fault: Object | None = None, baseline: Baseline | None = None) -> None:
        self.fault = fault
        self.sightings: list[Sighting] = []
        self.struck: LoggedRequest | None = None
        self.differences: list[str] = []
        self.mismatch = ""  # why the options could never match a request
        self._options, self._baseline = options, baseline
        self._armed: FixedFault | None = None
        self._retry_due = 0.0
        self._quiet_ticks = 0

    def begin(self, instance: Instance) -> None:
        self._instance, self._registry = instance, instance.registry
        self._first_revision = instance.registry.log.revision
        instance.routes.faults.sweep = self._record if self.fault is None else self._strike

    def _record(self, access: Access, logged: LoggedRequest) -> None:
        catalog, is_chosen = self._registry.catalog, False
        if catalog.at(access.group, access.version, access.resource):  # `fail` cannot name an APIService's resource
            with suppress(ApiError):  # the chosen resource's CRD is yet to come
                is_chosen = Matcher(self._options, catalog).matches(access)
            pod = sender_of(self._registry, access.user)
            may_crash = pod is not None and pod["spec"]["restartPolicy"] != "Never"
            self.sightings.append(Sighting(replace(access), logged, is_chosen, may_crash))

    def _strike(self, access: Access, logged: LoggedRequest) -> Effect | None:
        with suppress(ApiError):
            self._armed = self._armed or FixedFault(FaultRule.checked(self.fault or {}), self._registry)
        if effect := self._armed and self._armed.strike(access):
            self.struck, self._retry_due = logged, time.monotonic() + _RETRY_SECONDS
            return effect
        if self.struck and _sort_of(self.struck) == _sort_of(logged):
            self._retry_due = self._quiet_ticks = 0
        return None

    async def finish(self) -> None:
        """Once the scenario has passed. Its operator may still be making up for the fault, and gets time for that."""
        deadline = time.monotonic() + self._options.patience
        stop_listening = self._registry.log.listen(ALL_RESOURCES, self._changed)
        try:
            await self._look(deadline)
            while self.differences and time.monotonic() < deadline:
                await self._look(deadline)
        finally:
            stop_listening()
            self._instance.routes.faults.sweep = None
        try:
            check_requests(self._options, self._registry.catalog)
        except (ApiError, ValueError) as error:
            self.mismatch = str(error)

    def _changed(self, change: Change) -> None:
        if is_compared(change.resource):
            self._quiet_ticks = 0

    async def _look(self, deadline: float) -> None:
        """Quiet is counted in turns of the loop, so that a stall of this process does not pass for it."""
        self._quiet_ticks = 0
        while (now := time.monotonic()) < deadline and (self._quiet_ticks < _QUIET_TICKS or now < self._retry_due):
            await asyncio.sleep(_TICK)
            self._quiet_ticks += 1
        self.state = EndState(self._registry.log, self._first_revision, self._registry.clock.now())
        self.differences = self._baseline.differences(self.state) if self._baseline else []


def _sort_of(request: LoggedRequest) -> tuple[str, ...]:
    return request.user, request.verb, request.group, request.resource, request.subresource

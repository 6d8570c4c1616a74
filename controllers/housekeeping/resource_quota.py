"""Keeps each quota's status true. Admission only ever adds to the usage; this also gives it back."""

import math
from collections.abc import Callable, Iterable

import orjson

from ...registry.admission.quota_ledger import Ledger, as_texts
from ...registry.helpers.device_classes import DEVICE_CLASSES
from ...registry.helpers.pod_resources import Amounts, add_amounts, parse_amounts
from ...registry.helpers.quota.evaluator import Evaluator
from ...registry.helpers.quota.pods import stops_counting
from ...registry.meta.objects import Object
from ...registry.meta.quantity import Quantity
from ...registry.rest.records import key_for
from ...storage.log import ALL_RESOURCES, Log
from ...storage.record import Change
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller
from ..runtime.selection import select
from .ownership import Place

_QUOTAS = "resourcequotas"


class _Tally:
    """One quota's usage, object by object, so that a change costs one object's reckoning."""

    def __init__(self, log: Log, quota: Object, evaluators: Iterable[Evaluator]) -> None:
        self.quota = quota
        self.evaluators = {evaluator.resource: evaluator for evaluator in evaluators}
        self.shares: dict[Place, Amounts] = {}
        self.expiring: dict[Place, float] = {}
        namespace, hard = quota["metadata"]["namespace"], quota["spec"].get("hard", ())
        self.stale = {(name, record.key) for name in self.evaluators for record in select(log, name, namespace)}
        self.total = {name: Quantity() for name in hard if any(each.tracks(name) for each in self.evaluators.values())}
        self._log = log

    def refresh(self, now: float) -> None:
        self.stale.update(place for place, moment in self.expiring.items() if moment < now)
        for place in sorted(self.stale):
            self.total = add_amounts(self.total, {name: -held for name, held in self.shares.pop(place, {}).items()})
            self.expiring.pop(place, None)
            if share := self._share(place, now):
                self.shares[place] = share
                self.total = add_amounts(self.total, share)
        self.stale.clear()

    def _share(self, place: Place, now: float) -> Amounts:
        record, evaluator = self._log.get(*place), self.evaluators[place[0]]
        if record is None:
            return {}
        obj = orjson.loads(record.data) if evaluator.reads_objects else {}
        if not evaluator.falls_under(self.quota, obj):
            return {}
        if place[0] == "pods" and now <= (moment := stops_counting(obj)) < math.inf:
            self.expiring[place] = moment
        return {name: amount for name, amount in evaluator.usage(obj, now).items() if name in self.total}


class QuotaController(Controller[str]):
    component = "resourcequota-controller"

    def __init__(self, context: ControllerContext, name: str, *, quota_ledger: Callable[[], Ledger]) -> None:
        self._ledger = quota_ledger()
        super().__init__(context, name)

    def watch(self) -> None:
        self._tallies: dict[str, _Tally] = {}
        self._quotas = self.follow(_QUOTAS)
        self._ledger.on_overcharge.append(self._enqueue_namespace)
        self.log.listen(ALL_RESOURCES, self._content_changed)
        self.catalog.listeners.append(lambda: self._count_anew("count/"))
        self.log.listen(DEVICE_CLASSES, lambda _: self._count_anew("requests."))

    def _enqueue_namespace(self, namespace: str) -> None:
        for quota in self._quotas.in_namespace(namespace):
            self.enqueue(key_for(quota))

    def _content_changed(self, change: Change) -> None:
        for key in map(key_for, self._quotas.in_namespace(change.key.rpartition("/")[0])):
            if (tally := self._tallies.get(key)) and change.resource in tally.evaluators:
                tally.stale.add((change.resource, change.key))
                self.enqueue(key)

    def _count_anew(self, prefix: str) -> None:
        """The quotas with such keys, which may now be about other objects."""
        for key, quota in self._quotas.objects.items():
            if any(name.startswith(prefix) for name in quota["spec"].get("hard", ())):
                self._tallies.pop(key, None)
                self.enqueue(key)

    def size(self, key: str) -> int:
        return len(self._tallies[key].shares) if key in self._tallies else 0

    async def sync(self, key: str) -> None:
        async with self._ledger.at_rest(key.partition("/")[0]):
            quota = self._quotas.objects.get(key)
            if quota is None:
                self._tallies.pop(key, None)
                return
            tally = self._tally_of(key, quota)
            tally.refresh(self.clock.now())
            if tally.expiring:
                self.enqueue_at(key, min(tally.expiring.values()) + 1)
            hard, before = quota["spec"].get("hard", {}), parse_amounts(quota["status"].get("used"))
            used = {name: amount for name, amount in before.items() if name in hard} | tally.total
            if used != before or hard != quota["status"].get("hard", {}):
                await self.write_status(_QUOTAS, quota, {"hard": hard, "used": as_texts(used)})

    def _tally_of(self, key: str, quota: Object) -> _Tally:
        if key not in self._tallies or self._tallies[key].quota["spec"] != quota["spec"]:
            served = {resource.storage for resource in self.catalog.stored() if resource.namespaced}
            known = self._ledger.evaluators
            evaluators = map(known.of, known.resources_named(quota["spec"].get("hard", ())) & served)
            self._tallies[key] = _Tally(self.log, quota, filter(None, evaluators))
        return self._tallies[key]

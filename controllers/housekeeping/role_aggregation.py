"""A ClusterRole with an aggregation rule has the rules of the roles that it selects."""

from collections.abc import Callable, Hashable, Iterator

import orjson

from ...registry.auth.rules import GROUP
from ...registry.bootstrap.placeholder import NOW
from ...registry.meta.objects import Object, labels_of, same
from ...registry.meta.selectors import Selector
from ...storage.log import Log
from ..runtime.gathering import Gatherer
from ..runtime.selection import select

_ROLES = f"clusterroles.{GROUP}"
_DEFAULT_ROLES = ("view", "edit", "admin")  # each gathers the one before it


def _selectors(role: Object) -> list[Selector]:
    return [Selector.of(selector) for selector in role["aggregationRule"]["clusterRoleSelectors"]]


def _by_aggregating(role: Object) -> Iterator[Hashable]:
    yield "aggregationRule" in role


class RoleAggregationController(Gatherer):
    component = manager = "clusterrole-aggregation-controller"

    def watch(self) -> None:
        self._roles = self.follow(_ROLES)
        self._roles.observers.append(self._changed)

    def _changed(self, old: Object | None, new: Object | None) -> None:
        for role in self._roles.lookup(_by_aggregating, True):
            if any(selector.matches(labels_of(part)) for selector in _selectors(role) for part in (old, new) if part):
                self.enqueue(role["metadata"]["name"])

    def size(self, key: str) -> int:
        role = self._roles.objects.get(key)
        return len(role["rules"] or ()) if role and "aggregationRule" in role else 0

    async def sync(self, key: str) -> None:
        role = self._roles.objects.get(key)
        if role and "aggregationRule" in role:
            rules = _gather(self.log, role, self._roles.objects.__getitem__)
            if not same(rules, role["rules"]):
                body = {"apiVersion": role["apiVersion"], "kind": role["kind"], "metadata": {"name": key}}
                await self.client.apply(_ROLES, body | ({"rules": rules} if rules else {}), force=True)


def _gather(log: Log, role: Object, read: Callable[[str], Object]) -> list[Object]:
    names = (record.key for selector in _selectors(role) for record in select(log, _ROLES, "", selector))
    rules = (rule for name in names if name != role["metadata"]["name"] for rule in read(name)["rules"] or ())
    return list({orjson.dumps(rule): rule for rule in rules}.values())


def seed(*, log: Log) -> Iterator[Object]:
    """The default roles once more, now with their rules."""
    done = dict[str, Object]()
    stored = {record.key: record.data for record in log.records(_ROLES)}

    def read(name: str) -> Object:
        return done.get(name) or orjson.loads(stored[name])

    for name in _DEFAULT_ROLES:
        role = done[name] = read(name)
        role["rules"] = _gather(log, role, read)
        (creator,) = role["metadata"]["managedFields"]
        applier = {"manager": RoleAggregationController.manager, "operation": "Apply", "fieldsV1": {"f:rules": {}}}
        managers = [creator | applier | {"time": NOW}, creator | {"time": NOW}]
        meta = {key: role["metadata"][key] for key in ("name", "labels", "annotations")}
        yield role | {"metadata": meta | {"managedFields": managers}}

"""Charges writes to quotas, one at a time in each namespace."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from ..helpers.pod_resources import Amounts, add_amounts, parse_amounts
from ..helpers.quota.evaluator import Evaluator
from ..helpers.quota.evaluators import Evaluators
from ..meta.clock import Clock
from ..meta.errors import ApiError
from ..meta.objects import Object
from ..meta.quantity import Quantity
from ..rest.client import Client
from ..rest.informer import InformerFactory
from ..versions.features import Features
from .plugin import Attributes


class _Account(asyncio.Lock):
    def __init__(self) -> None:
        super().__init__()
        self.unstored: set[asyncio.Event] = set()  # writes that are charged and on their way to the log


class Ledger:
    def __init__(self, informer: InformerFactory, clock: Clock, client: Client, features: Features) -> None:
        self.evaluators = Evaluators(informer, features)
        self._clock = clock
        self._client = client
        self._quotas = informer("resourcequotas")
        self._accounts = WeakValueDictionary[str, _Account]()
        # Each is called with the namespace, when a write that was charged has failed after all.
        self.on_overcharge: list[Callable[[str], None]] = []

    async def charge(self, attributes: Attributes) -> None:
        """Raises Forbidden if a quota has no room."""
        evaluator = self.evaluators.of(attributes.request.endpoint.resource.storage)
        if evaluator is None or not evaluator.charges(attributes.subresource, attributes.new, attributes.old):
            return
        account = self._accounts.setdefault(attributes.namespace, _Account())
        async with account:
            charges = self._charges(attributes, evaluator)
            if charges and not attributes.request.dry_run:
                self._follow(attributes, account)
                for name, amounts in charges.items():
                    await self._book(attributes.namespace, name, amounts)

    @asynccontextmanager
    async def at_rest(self, namespace: str) -> AsyncIterator[None]:
        """Inside, all that has been charged is stored and nothing more is charged, so that a count is exact."""
        async with self._accounts.setdefault(namespace, _Account()):
            for done in list(self._accounts[namespace].unstored):
                await done.wait()
            yield

    def _charges(self, attributes: Attributes, evaluator: Evaluator) -> dict[str, Amounts]:
        quotas = sorted(self._quotas.in_namespace(attributes.namespace), key=lambda quota: quota["metadata"]["name"])
        quotas = [quota for quota in quotas if _applies(attributes, evaluator, quota)]
        obj, old, now, charges = attributes.new, attributes.old, self._clock.now(), {}
        for quota in quotas:
            held = evaluator.usage(old, now) if old and evaluator.falls_under(quota, old) else {}
            growth = {name: amount - held.get(name, Quantity()) for name, amount in evaluator.usage(obj, now).items()}
            if wanted := {
                name: more for name, more in growth.items() if more.sign > 0 and name in quota["status"]["hard"]
            }:
                if attributes.subresource != "status":
                    _refuse_excess(attributes, quota, wanted)
                charges[quota["metadata"]["name"]] = wanted
        return charges

    def _follow(self, attributes: Attributes, account: _Account) -> None:
        done = asyncio.Event()
        account.unstored.add(done)

        def finish(stored: bool) -> None:
            account.unstored.remove(done)
            done.set()
            for listener in () if stored else self.on_overcharge:
                listener(attributes.namespace)

        attributes.request.finishers.append(finish)

    async def _book(self, namespace: str, name: str, amounts: Amounts) -> None:
        while quota := self._quotas.get(namespace, name):
            used = as_texts(add_amounts(parse_amounts(quota["status"].get("used")), amounts))
            try:
                await self._client.update(
                    "resourcequotas", quota | {"status": quota["status"] | {"used": used}}, "status"
                )
                return
            except ApiError as error:
                if self._quotas.get(namespace, name) is quota or error.code not in (404, 409):
                    raise


def _applies(attributes: Attributes, evaluator: Evaluator, quota: Object) -> bool:
    """Raises Forbidden if it does, but the write cannot be measured against it."""
    name, status = quota["metadata"]["name"], quota["status"]
    tracked = sorted(filter(evaluator.tracks, status.get("hard", ())))
    if not tracked or not evaluator.falls_under(quota, attributes.new):
        return False
    if missing := evaluator.unspecified(attributes.new, tracked):
        raise attributes.forbid(f"failed quota: {name}: must specify {missing}")
    if not status.get("used", {}).keys() >= set(tracked):
        raise attributes.forbid(f"status unknown for quota: {name}, resources: {','.join(tracked)}")
    return True


def _refuse_excess(attributes: Attributes, quota: Object, wanted: Amounts) -> None:
    used, hard = parse_amounts(quota["status"]["used"]), parse_amounts(quota["status"]["hard"])
    if over := sorted(name for name in wanted if used[name] + wanted[name] > hard[name]):
        figures = f"requested: {_listed(wanted, over)}, used: {_listed(used, over)}, limited: {_listed(hard, over)}"
        raise attributes.forbid(f"exceeded quota: {quota['metadata']['name']}, {figures}")


def _listed(amounts: Amounts, names: Iterable[str]) -> str:
    return ",".join(f"{name}={amounts[name]}" for name in names)


def as_texts(amounts: Amounts) -> dict[str, str]:
    return {name: str(amount) for name, amount in amounts.items()}

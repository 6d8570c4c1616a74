"""Where an autoscaler's numbers come from: the adapter that serves a metrics API, or else what a test has set."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...registry.catalog.catalog import Catalog
from ...registry.meta.objects import Object, split_api_version
from ...registry.meta.selectors import Selector
from ...registry.rest.records import key_for
from ...storage.record import key_of
from .adapters import CUSTOM, EXTERNAL, RESOURCE, Adapter, Adapters, amount_of, decoding
from .errors import FetchError
from .series import total
from .targets import Pods, resource_of
from .usage import PodUsage, Usage


class Sources:
    """For one look. Amounts are in thousandths, and by key if they are of pods. Each method raises FetchError."""

    def __init__(self, usage: Usage, adapters: Adapters, catalog: Catalog, pods: Pods) -> None:
        self.pods = pods
        self.has_asked_adapter = False
        self._usage = usage
        self._adapters = adapters
        self._catalog = catalog

    async def of_resource(self, resource: str, container: str | None) -> dict[str, int]:
        """A pod has a value only if each container that counts has one."""
        if adapter := self._adapter(RESOURCE):
            with _fetching("resource"):
                items = await adapter.list(self.pods.namespace, ["pods"], labelSelector=self.pods.selector)
                used = {self._key(item["metadata"]): _usage_in(item) for item in items}
        else:
            used = {key: usage for key, usage in self._usage.of_pods(self.pods.found).items() if _has(usage, resource)}
        _require(used, "resource")
        parts = {
            key: [amounts.get(resource) for name, amounts in usage.items() if container in (None, name)]
            for key, usage in used.items()
        }
        return {key: sum(filter(None, found)) for key, found in parts.items() if found and None not in found}

    async def of_pods(self, metric: str, selector: Selector) -> dict[str, int]:
        if adapter := self._adapter(CUSTOM):
            with _fetching("custom"):
                selectors = {"labelSelector": self.pods.selector, "metricLabelSelector": selector}
                items = await adapter.list(self.pods.namespace, ["pods", "*", metric], **selectors)
                values = {self._key(item["describedObject"]): amount_of(item["value"]) for item in items}
        else:
            found = ((key_for(pod), self._usage.series.of_pod(metric, pod, selector)) for pod in self.pods.found)
            values = {key: total(samples) for key, samples in found if samples}
        _require(values, "custom")
        return values

    async def of_object(self, metric: str, selector: Selector, subject: Object) -> int:
        if (adapter := self._adapter(CUSTOM)) is None:
            samples = self._usage.series.of_object(metric, self.pods.namespace, subject["name"], selector)
            _require(samples, "custom")
            return total(samples)
        with _fetching("custom"):
            items = await adapter.list(
                self.pods.namespace, [*self._path(subject), metric], metricLabelSelector=selector
            )
            if (count := len(items)) != 1:
                raise FetchError(
                    f"the custom metrics API server returned {count} results when we asked for exactly one"
                )
            return amount_of(items[0]["value"])

    async def external(self, metric: str, selector: Selector) -> int:
        if adapter := self._adapter(EXTERNAL):
            with _fetching("external"):
                items = await adapter.list(self.pods.namespace, [metric], labelSelector=selector)
                amounts = [amount_of(item["value"]) for item in items]
        else:
            amounts = [
                found.amount for found in self._usage.series.of_object(metric, self.pods.namespace, "", selector)
            ]
        _require(amounts, "external")
        return sum(amounts)

    def _adapter(self, group: str) -> Adapter | None:
        self.has_asked_adapter |= group in self._adapters.by_group
        return self._adapters.by_group.get(group)

    def _key(self, named: Object) -> str:
        return key_of(self.pods.namespace, str(named["name"]))

    def _path(self, subject: Object) -> list[str]:
        """Whichever Namespace is named, an autoscaler gets the metrics of its own."""
        group = split_api_version(subject.get("apiVersion", ""))[0]
        if (group, subject["kind"]) == ("", "Namespace"):
            return ["metrics"]
        try:
            return [str(resource_of(self._catalog, subject).qualified), subject["name"]]
        except LookupError as error:
            kind = f"{subject['kind']}.{group}".removesuffix(".")
            raise FetchError(f"unable to map kind {kind} to resource: {error}") from None


@contextmanager
def _fetching(api: str) -> Iterator[None]:
    try:
        with decoding():
            yield
    except FetchError as error:
        raise FetchError(f"unable to fetch metrics from {api} metrics API: {error}") from None


def _require(found: object, api: str) -> None:
    if not found:
        raise FetchError(f"no metrics returned from {api} metrics API")


def _has(usage: PodUsage, resource: str) -> bool:
    return any(resource in amounts for amounts in usage.values())


def _usage_in(metrics: Object) -> PodUsage:
    return {
        container["name"]: {name: amount_of(text) for name, text in (container.get("usage") or {}).items()}
        for container in metrics.get("containers") or ()
    }

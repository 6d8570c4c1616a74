"""The custom and external metrics APIs, with the values that a test has set. They exist only while there are any."""

from collections.abc import Iterator

from ...controllers.autoscaling.adapters import CUSTOM, EXTERNAL, VERSIONS
from ...controllers.autoscaling.series import Sample, Series, total
from ...registry.assembly import Registry
from ...registry.catalog.resource import Resource
from ...registry.meta import errors
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.meta.quantity import Quantity
from ...registry.meta.selector_syntax import parse_label_selector
from ...registry.meta.selectors import Selector, SelectorError
from ..discovery import RemoteVersion
from ..responses import object_response
from ..transport.messages import HttpRequest, Response
from .documents import summaries

_PRIORITY = 100  # as adapters register themselves
_LIST_KINDS = {CUSTOM: "MetricValueList", EXTERNAL: "ExternalMetricValueList"}


class SetMetrics:
    """One group version."""

    def __init__(self, group: str, version: str, series: Series, registry: Registry) -> None:
        self.name = f"{version}.{group}"
        self.group, self._version = group, version
        self._series = series
        self._registry = registry

    @classmethod
    def all(cls, series: Series, registry: Registry) -> list["SetMetrics"]:
        return [cls(group, version, series, registry) for group in _LIST_KINDS for version in VERSIONS[group]]

    def listing(self) -> RemoteVersion:
        return RemoteVersion(self.group, self._version, _PRIORITY, _PRIORITY, summaries(self._resources()))

    def _resources(self) -> list[Object]:
        """A value is not set for one kind of object, so pods stand for them all."""
        prefix = "pods/" if self.group == CUSTOM else ""
        facts = {"singularName": "", "namespaced": True, "kind": _LIST_KINDS[self.group], "verbs": ["get"]}
        return [{"name": prefix + metric, **facts} for metric in self._series.metrics]

    async def serve(self, http: HttpRequest) -> Response:
        if http.method != "GET":
            raise errors.method_not_allowed()
        api_version = f"{self.group}/{self._version}"
        if not (steps := http.path.strip("/").split("/")[3:]):
            listed = {"groupVersion": api_version, "resources": self._resources()}
            return object_response({"kind": "APIResourceList", "apiVersion": "v1", **listed})
        items = await self._custom(http, steps) if self.group == CUSTOM else self._external(http, steps)
        head = {"kind": _LIST_KINDS[self.group], "apiVersion": api_version, "metadata": {}}
        return object_response(head | {"items": items})

    def _external(self, http: HttpRequest, steps: list[str]) -> list[Object]:
        match steps:
            case ["namespaces", namespace, metric] if metric in self._series.metrics:
                samples = self._series.of_object(metric, namespace, "", _selector(http, "labelSelector"))
                return [
                    {"metricName": metric, "metricLabels": dict(sample.labels), **self._reading([sample])}
                    for sample in samples
                ]
        raise errors.no_such_path()

    async def _custom(self, http: HttpRequest, steps: list[str]) -> list[Object]:
        namespace, plural, name, metric = _parse_custom_path(steps)
        resource = self._registry.catalog.named(plural)
        missing = f"the server could not find the metric {metric} for {resource.qualified}"
        if metric not in self._series.metrics:
            raise ApiError(404, "NotFound", missing)
        subjects = await self._subjects(resource, namespace, name, _selector(http, "labelSelector"))
        items = [*self._values(metric, resource, subjects, _selector(http, "metricLabelSelector"))]
        if name != "*" and not items:
            raise ApiError(404, "NotFound", f"{missing} {name}")
        return items

    async def _subjects(self, resource: Resource, namespace: str, name: str, selector: Selector) -> list[Object]:
        if name == "*":
            return await self._registry.client.list(resource, namespace, selector)
        if resource.storage == "pods":
            return [pod] if (pod := self._registry.informer("pods").get(namespace, name)) else []
        return [{"metadata": {"name": name} | ({"namespace": namespace} if namespace else {})}]

    def _values(self, metric: str, resource: Resource, subjects: list[Object], selector: Selector) -> Iterator[Object]:
        for subject in subjects:
            named = {
                field: subject["metadata"][field] for field in ("namespace", "name") if field in subject["metadata"]
            }
            if resource.storage == "pods":
                samples = self._series.of_pod(metric, subject, selector)
            else:
                samples = self._series.of_object(metric, named.get("namespace", named["name"]), named["name"], selector)
            if samples:
                described = {"kind": resource.kind, **named, "apiVersion": resource.api_version}
                yield {"describedObject": described, **self._identity(metric), **self._reading(samples)}

    def _identity(self, metric: str) -> Object:
        if self._version == "v1beta1":
            return {"metricName": metric, "selector": None}
        return {"metric": {"name": metric, "selector": None}}

    def _reading(self, samples: list[Sample]) -> Object:
        return {"timestamp": self._registry.clock.timestamp(), "value": str(Quantity.from_milli(total(samples)))}


def _parse_custom_path(steps: list[str]) -> tuple[str, str, str, str]:
    """The namespace, the resource, the object's name and the metric."""
    match steps:
        case ["namespaces", name, "metrics", metric]:
            return "", "namespaces", name, metric
        case ["namespaces", namespace, resource, name, metric]:
            return namespace, resource, name, metric
        case [resource, name, metric]:
            return "", resource, name, metric
    raise errors.no_such_path()


def _selector(http: HttpRequest, option: str) -> Selector:
    try:
        return parse_label_selector(http.query.get(option, ""))
    except SelectorError as error:
        raise errors.bad_request(str(error)) from None

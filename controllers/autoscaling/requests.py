"""The requests against which a pod's utilization is measured."""

from ...registry.helpers.pod_resources import pod_requests
from ...registry.meta.objects import Object, dig
from ...registry.meta.quantity import Quantity
from ...registry.versions.features import Features
from ..pods import lasting_containers
from .errors import NoMetric


def request_of(pod: Object, resource: str, only: str | None, features: Features) -> int:
    """In thousandths, of `only` that container if one is named. Raises NoMetric."""
    name = pod["metadata"]["name"]
    if not only and dig(pod["spec"], "resources", "requests"):
        if amount := pod_requests(pod).get(resource):
            return amount.milli_value
        raise NoMetric(f"missing pod-level request for {resource} in Pod {name}")
    if only and features.since("1.35") and all(container["name"] != only for container in lasting_containers(pod)):
        raise NoMetric(f"container {only} not found in Pod {name}")
    total = 0
    for container in lasting_containers(pod):
        if only in (None, container["name"]):
            if (text := dig(container, "resources", "requests", resource)) is None:
                raise NoMetric(f"missing request for {resource} in container {container['name']} of Pod {name}")
            total += Quantity.parse(text).milli_value
    return total

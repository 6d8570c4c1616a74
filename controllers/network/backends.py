"""The pods behind a Service, for both of the controllers that publish them."""

from abc import abstractmethod
from functools import lru_cache

from ...registry.helpers.pod_conditions import has_finished, is_ready
from ...registry.meta.addresses import family_of, parse_ip
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, condition_of, dig, labels_of
from ...registry.meta.selectors import Selector
from ...registry.rest.records import key_for
from ..pods import lasting_containers
from ..runtime.gathering import Gatherer
from ..runtime.owners import is_leaving
from ..runtime.selection import Selectors, select

HEADLESS = "service.kubernetes.io/headless"
TRIGGER_TIME = "endpoints.kubernetes.io/last-change-trigger-time"
_WEIGHT = 4  # of a pod here, where each sync not only reads all the pods but may write all their addresses


def _selector_of(service: Object) -> Selector | None:
    spec = service["spec"]
    return Selector.of_labels(spec["selector"]) if spec.get("selector") and spec["type"] != "ExternalName" else None


def _is_backend(pod: Object) -> bool:
    return bool(pod["status"].get("podIPs")) and not has_finished(pod)


def _standing(pod: Object | None) -> object:
    if pod is None or not _is_backend(pod):
        return None
    meta = pod["metadata"]
    return meta["uid"], labels_of(pod), pod["status"]["podIPs"], is_ready(pod), "deletionTimestamp" in meta


class BackendPublisher(Gatherer):
    def watch(self) -> None:
        self.services = self.follow("services")
        self._selectors = Selectors(self.services, _selector_of)
        self._seen: dict[str, tuple[str, dict[str, str]]] = {}  # each Service's uid, and its pods' times of readiness
        self.pods = self.informer("pods")
        self.pods.observers.append(self._pod_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if _standing(old) != _standing(new):
            for pod in filter(None, (old, new)):
                self.enqueue_services_of(pod)

    def enqueue_services_of(self, pod: Object) -> None:
        for service in self._selectors.taking(pod):
            self.enqueue(key_for(service))

    def _selected(self, key: str) -> list[Object] | None:
        service = self.services.objects.get(key)
        if service is None or (selector := _selector_of(service)) is None:
            return None
        records = select(self.log, "pods", service["metadata"]["namespace"], selector)
        return [self.pods.objects[record.key] for record in records]

    def size(self, key: str) -> int:
        return _WEIGHT * len(self._selected(key) or ())

    async def sync(self, key: str) -> None:
        if (pods := self._selected(key)) is None:
            self._seen.pop(key, None)
            return
        service = self.services.objects[key]
        try:
            await self.publish(service, list(filter(_is_backend, pods)), self._trigger_time(service, pods))
        except ApiError as error:
            namespace = self.informer("namespaces").get("", service["metadata"]["namespace"])
            if namespace and not is_leaving(namespace):
                if error.code != 409:
                    self.report(service, error)
                raise

    def _trigger_time(self, service: Object, pods: list[Object]) -> dict[str, str]:
        """The annotation that tells of the earliest change since the last sync, if there was one."""
        meta, now = service["metadata"], _ready_times(pods)
        uid, before = self._seen.get(key_for(service), ("", {}))
        self._seen[key_for(service)] = meta["uid"], now
        changes = (moment for name, moment in now.items() if moment > before.get(name, ""))
        earliest = min(changes, default="") if uid == meta["uid"] else meta["creationTimestamp"]
        return {TRIGGER_TIME: earliest} if earliest else {}

    @abstractmethod
    async def publish(self, service: Object, pods: list[Object], stamp: dict[str, str]) -> None: ...

    @abstractmethod
    def report(self, service: Object, error: ApiError) -> None: ...


def inherited_labels(service: Object) -> dict[str, str]:
    labels = {name: value for name, value in labels_of(service).items() if name != HEADLESS}
    return labels | ({HEADLESS: ""} if service["spec"].get("clusterIP") == "None" else {})


def _ready_times(pods: list[Object]) -> dict[str, str]:
    return {pod["metadata"]["name"]: dig(condition_of(pod, "Ready"), "lastTransitionTime") or "" for pod in pods}


def stamped(annotations: dict[str, str], stamp: dict[str, str]) -> dict[str, str]:
    """A write that no pod's readiness has caused takes the trigger time away."""
    return {name: text for name, text in annotations.items() if name != TRIGGER_TIME} | stamp


def address_of(pod: Object, family: str) -> str | None:
    addresses = (classify(entry.get("ip", "")) for entry in pod["status"]["podIPs"])
    return next((address for found, address in addresses if found == family), None)


@lru_cache(maxsize=2**14)
def classify(text: str) -> tuple[str, str]:
    """The family and the usual spelling of an address. A malformed one is of no family."""
    address = parse_ip(text)
    return ("", text) if address is None else (family_of(address), str(address))


def identity_of(pod: Object, service: Object) -> Object:
    """The fields that an address and an endpoint have alike."""
    meta, spec = pod["metadata"], pod["spec"]
    identity: Object = {"targetRef": {"kind": "Pod", **{name: meta[name] for name in ("namespace", "name", "uid")}}}
    if spec.get("hostname") and spec.get("subdomain") == service["metadata"]["name"]:
        identity["hostname"] = spec["hostname"]
    if spec.get("nodeName"):
        identity["nodeName"] = spec["nodeName"]
    return identity


def ports_of(pod: Object, service: Object) -> list[Object]:
    """The Service's ports with the pod's numbers, without those whose name the pod does not have."""
    return [
        {**{name: port[name] for name in ("name", "protocol", "appProtocol") if name in port}, "port": number}
        for port in service["spec"].get("ports", ())
        if (number := _number(pod, port))
    ]


def _number(pod: Object, port: Object) -> int | None:
    target: int | str = port["targetPort"]
    if isinstance(target, int):
        return target
    offered = (found for container in lasting_containers(pod) for found in container.get("ports", ()))
    fitting = (found for found in offered if (found.get("name"), found["protocol"]) == (target, port["protocol"]))
    return next((found["containerPort"] for found in fitting), None)

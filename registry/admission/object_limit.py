"""kubesim's own limit on objects, which all live in one process's memory."""

from ...storage.log import Log
from ..catalog.resource import Endpoint
from ..catalog.settings import Settings
from ..gocompat.text import quote
from ..meta.objects import Object, controller_of
from ..rest.informer import InformerFactory
from .plugin import CREATE, Attributes, Plugin

_EVENTS = "events"
_POD_OWNERS = {
    "Job": "jobs.batch",
    "ReplicaSet": "replicasets.apps",
    "ReplicationController": "replicationcontrollers",
    "StatefulSet": "statefulsets.apps",
}


class ObjectLimit(Plugin):
    """Events are counted apart, so that a full cluster can still say why."""

    def __init__(self, informer: InformerFactory, *, log: Log, settings: Settings) -> None:
        super().__init__(informer)
        self._log = log
        self._limit = settings.max_objects

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return operation == CREATE and "watch" in endpoint.verbs  # the others store nothing

    async def validate(self, attributes: Attributes) -> None:
        resource, held = attributes.request.endpoint.resource.storage, self._log.count(_EVENTS)
        if resource != _EVENTS:
            held = self._log.size - held
        why = "the cluster is full" if held >= self._limit else resource == "pods" and self._hopeless(attributes)
        if why:
            raise attributes.forbid(f"exceeded kubesim's limit of {self._limit} objects (--max-objects): {why}")

    def _hopeless(self, attributes: Attributes) -> str:
        """Of pods that could never all exist the first is refused, and not the one that fills the memory."""
        reference = controller_of(attributes.new)
        if reference is None or reference["kind"] not in _POD_OWNERS:
            return ""
        owner = self.informer(_POD_OWNERS[reference["kind"]]).get(attributes.namespace, reference["name"])
        wanted = _pods_wanted(owner["spec"]) if owner else 0
        return f"{reference['kind']} {quote(reference['name'])} wants {wanted} pods" if wanted > self._limit else ""


def _pods_wanted(spec: Object) -> int:
    at_once: int = spec.get("replicas") or spec.get("parallelism") or 0
    return min(at_once, spec.get("completions", at_once))

"""What the controls act on."""

from ....controllers.manager import Manager
from ....registry.assembly import Registry
from ...resource_api import ResourceApi
from ..faults import Faults
from ..request_log import RequestLog


class Controls:
    """The base of every group. A Cluster has many controls as its own methods, so their signatures are public."""

    def __init__(
        self, registry: Registry, controllers: Manager, resources: ResourceApi, faults: Faults, requests: RequestLog
    ) -> None:
        self._controllers = controllers
        self._parts = controllers.parts
        self._resources = resources
        self._registry = registry
        self._log = registry.log
        self._faults = faults
        self._requests = requests

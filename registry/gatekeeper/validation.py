"""Stands where Gatekeeper's validating webhook would. Constraints are loaded with the first template."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..admission.plugin import CREATE, UPDATE, Attributes, Plugin
from ..catalog.resource import Endpoint
from ..rest.informer import InformerFactory
from . import config
from .errors import denial
from .kinds import CONFIG, TEMPLATE
from .rulebook import Rulebook

if TYPE_CHECKING:
    from .constraints.enforcement import Enforcement

_CONFIGS, _TEMPLATES = CONFIG.storage, TEMPLATE.storage
_SUBRESOURCES = {
    "pods": ("attach", "binding", "ephemeralcontainers", "eviction", "exec", "log", "portforward", "proxy", "resize"),
    "deployments": ("scale",),
    "replicasets": ("scale",),
    "replicationcontrollers": ("scale",),
    "statefulsets": ("scale",),
    "services": ("proxy", "status"),
    "nodes": ("proxy",),
}


class GatekeeperValidation(Plugin):
    def __init__(
        self, informer: InformerFactory, *, gatekeeper_rules: Rulebook, constraints: "Callable[[], Enforcement]"
    ) -> None:
        super().__init__(informer)
        self._rules = gatekeeper_rules
        self._constraints = constraints
        self._templates = informer(_TEMPLATES)

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return endpoint.subresource in ("", *_SUBRESOURCES.get(endpoint.resource.plural, ()))

    async def validate(self, attributes: Attributes) -> None:
        storage = attributes.request.endpoint.resource.storage
        if storage == _CONFIGS and attributes.operation in (CREATE, UPDATE) and attributes.name != config.NAME:
            raise denial("validation", 422, f"config resource must have name '{config.NAME}'")
        expands = not self._rules.empty and self._rules.system.templates
        if self._templates.objects or storage == _TEMPLATES or expands:
            await self._constraints().admit(attributes)

"""A plugin that does what the cluster's own objects tell it to."""

from typing import TYPE_CHECKING

from ..plugin import Plugin

if TYPE_CHECKING:
    from ...registry import Registry
    from ...resources import Endpoint

GROUP = "admissionregistration.k8s.io"


class ConfiguredPlugin(Plugin):
    """While it has no configurations it does nothing, and the code behind it is not even loaded."""

    configured_by: str  # a resource of GROUP

    def __init__(self, registry: "Registry") -> None:
        super().__init__(registry)
        self.configurations = registry.mirror(f"{self.configured_by}.{GROUP}")

    def handles(self, endpoint: "Endpoint", operation: str) -> bool:
        """Configurations are exempt, so that a broken one can always be removed."""
        return endpoint.resource.group != GROUP

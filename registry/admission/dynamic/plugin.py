"""A plugin that does what the cluster's own objects tell it to."""

from ...catalog.catalog import Catalog
from ...catalog.resource import Endpoint
from ...egress.dialer import Dialer
from ...rest.backend import Authorizer
from ...rest.informer import InformerFactory
from ..plugin import Plugin
from .lookups import Lookups

GROUP = "admissionregistration.k8s.io"


class ConfiguredPlugin(Plugin):
    """While it has no configurations it does nothing, and the code behind it is not even loaded."""

    configured_by: str  # a resource of GROUP

    def __init__(self, informer: InformerFactory, *, catalog: Catalog, authorizer: Authorizer, dialer: Dialer) -> None:
        super().__init__(informer)
        self.lookups = Lookups(informer, catalog, authorizer)
        self.dialer = dialer
        self.configurations = informer(f"{self.configured_by}.{GROUP}")
        self.needs = self.configurations.objects

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        """Configurations are exempt, so that a broken one can always be removed."""
        return endpoint.resource.group != GROUP

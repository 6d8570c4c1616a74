"""What webhooks and policies may look up about the cluster while they decide on a request."""

from typing import NamedTuple

from ...catalog.catalog import Catalog
from ...rest.backend import Authorizer
from ...rest.informer import InformerFactory


class Lookups(NamedTuple):
    informer: InformerFactory
    catalog: Catalog
    authorizer: Authorizer

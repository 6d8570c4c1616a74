"""What these kinds have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from ...admission.dynamic.lookups import Lookups
from ...catalog.catalog import Catalog
from ...catalog.resource import Resource
from ...gocompat.text import quote
from ...meta import errors
from ...meta.clock import Clock
from ...meta.field import Errors, Path, forbidden
from ...meta.objects import Object, same
from ...meta.users import MASTERS, User
from ...rest.backend import Authorizer
from ...rest.informer import InformerFactory
from ...rest.request import Request
from ...rest.strategy import Strategy

_STATIC_SUFFIX = ".static.k8s.io"


class ConfigurationStrategy(Strategy):
    allow_unconditional_update = False
    standard_finalizers_only = False

    def validate_update(self, obj: Object, old: Object) -> Errors:
        return self.validate_create(obj)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if self.features.since("1.36") and obj["metadata"]["name"].endswith(_STATIC_SUFFIX):
            purpose = "static manifest-based configurations and cannot be managed via the API"
            yield f"metadata.name: names ending with {quote(_STATIC_SUFFIX)} are reserved for {purpose}"

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)


class ParameterizedStrategy(ConfigurationStrategy, ABC):
    """For policies and bindings, where the user must be able to read the parameters that they name."""

    generation_follows = ("spec",)
    guarded: tuple[str, ...]  # the field of the spec that names them, and others that change what it means

    def __init__(
        self, resource: Resource, clock: Clock, *, authorizer: Authorizer, catalog: Catalog, informer: InformerFactory
    ) -> None:
        super().__init__(resource, clock)
        self.lookups = Lookups(informer, catalog, authorizer)

    @abstractmethod
    def refusal(self, user: User, spec: Object) -> str: ...

    async def begin_create(self, obj: Object, request: Request) -> None:
        spec, name = obj["spec"], self.guarded[0]
        if name not in spec or MASTERS in request.user.groups or any(self.validate_create(obj)):
            return
        if why := self.refusal(request.user, spec):
            faults = [forbidden(Path("spec", name), why)]
            raise errors.invalid(self.resource.qualified_kind, obj["metadata"]["name"], faults)

    async def begin_update(self, obj: Object, old: Object, request: Request) -> None:
        if not all(same(obj["spec"].get(name), old["spec"].get(name)) for name in self.guarded):
            await self.begin_create(obj, request)

"""Runs the mutators as admission, where Gatekeeper's mutating webhook would stand."""

from ..admission.plugin import CREATE, UPDATE, Attributes, Plugin
from ..catalog.resource import Endpoint
from ..meta.errors import internal_error
from ..meta.objects import clone
from ..rest.informer import InformerFactory
from ..schema.errors import DecodeError
from .config import excludes
from .errors import denying
from .kinds import find_kind
from .mutable import GROUP_SUFFIX, Mutable
from .rulebook import Rulebook


class GatekeeperMutation(Plugin):
    def __init__(self, informer: InformerFactory, *, gatekeeper_rules: Rulebook) -> None:
        super().__init__(informer)
        self._rules = gatekeeper_rules

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return operation in (CREATE, UPDATE) and not endpoint.subresource

    async def mutate(self, attributes: Attributes) -> None:
        if self._rules.empty or attributes.second_pass or not (mutable := await self._mutable(attributes)):
            return
        with denying("mutation", 500):
            if not await self._rules.system.mutate(mutable):
                return
        endpoint = attributes.request.endpoint
        if (mutable.obj["apiVersion"], mutable.obj["kind"]) != (endpoint.api_version, endpoint.kind):
            raise internal_error("a mutator changed the object's apiVersion or kind")
        try:
            obj = endpoint.codec.decode(mutable.obj, [])
        except DecodeError as error:
            raise internal_error(str(error)) from error
        endpoint.codec.default(obj)
        obj = endpoint.codec.shape(obj)
        (attributes.obj,) = await endpoint.scheme.convert_all([obj], endpoint.hub)
        attributes.run_again = True

    async def validate(self, attributes: Attributes) -> None:
        resource = attributes.request.endpoint.resource
        if resource.group.endswith(GROUP_SUFFIX) and find_kind(resource.group, resource.kind):
            from .system import read_rule

            with denying("validation", 422):
                read_rule(attributes.new)

    async def _mutable(self, attributes: Attributes) -> Mutable | None:
        """A copy of the object in the version that it was sent in, unless it is exempt."""
        request, endpoint = attributes.request, attributes.request.endpoint
        assert attributes.obj is not None
        (obj,) = await endpoint.scheme.convert_all([attributes.obj], endpoint.api_version)
        namespace = None
        if request.namespace:
            stored = self.informer("namespaces").get("", request.namespace)
            namespace = stored or {"metadata": {"name": request.namespace}}
        operations = frozenset([attributes.operation])
        mutable = Mutable(clone(endpoint.codec.shape(obj)), namespace, request.user.name, operations=operations)
        return None if mutable.exempt or excludes(self.informer, "mutation-webhook", attributes.namespace) else mutable

"""Runs the mutators as admission, where Gatekeeper's two webhooks would stand."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..admission.plugin import CREATE, UPDATE, Attributes, Plugin
from ..catalog.resource import Endpoint
from ..egress.dialer import Dialer
from ..meta.errors import ApiError, internal_error
from ..meta.objects import clone
from ..meta.tasks import Spawn
from ..rest.client import Client
from ..rest.informer import InformerFactory
from ..schema.errors import DecodeError
from .errors import MutationError
from .kinds import find_kind
from .mutable import GROUP_SUFFIX, Mutable
from .rulebook import Rulebook


class GatekeeperMutation(Plugin):
    def __init__(self, informer: InformerFactory, *, client: Client, dialer: Dialer, spawn: Spawn) -> None:
        super().__init__(informer)
        self._rules = Rulebook(informer, client, dialer, spawn)

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return operation in (CREATE, UPDATE) and not endpoint.subresource

    async def mutate(self, attributes: Attributes) -> None:
        if self._rules.empty or attributes.second_pass or not (mutable := await self._mutable(attributes)):
            return
        with _denying("mutation", 500):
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
        (attributes.obj,) = await endpoint.scheme.convert_all([obj], endpoint.scheme.hub(endpoint.api_version))
        attributes.run_again = True

    async def validate(self, attributes: Attributes) -> None:
        resource = attributes.request.endpoint.resource
        if resource.group.endswith(GROUP_SUFFIX):
            if attributes.obj and find_kind(resource.group, resource.kind):
                from .system import read_rule

                with _denying("validation", 422):
                    read_rule(attributes.obj)
        elif not self._rules.empty and self._rules.system.templates and (mutable := await self._mutable(attributes)):
            with _denying("validation", 500):  # no policy looks at the generated objects, but making them can fail
                await self._rules.system.expand(mutable)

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
        return None if mutable.exempt else mutable


@contextmanager
def _denying(webhook: str, code: int) -> Iterator[None]:
    try:
        yield
    except MutationError as error:
        raise ApiError(code, "", f'admission webhook "{webhook}.gatekeeper.sh" denied the request: {error}') from error

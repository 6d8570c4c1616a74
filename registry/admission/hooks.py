"""Python functions as admission: what a webhook can do, with no TLS to set up."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal, Self, cast, get_args

from ..catalog.catalog import Catalog
from ..catalog.resource import Endpoint, Resource
from ..gocompat.text import quote
from ..meta.callbacks import CallbackFailed, Callbacks, require_function
from ..meta.errors import ApiError, internal_error
from ..meta.objects import Object, clone
from ..rest.handler import Connector
from ..rest.informer import InformerFactory
from ..rest.resources import handler_of
from ..schema.errors import DecodeError
from .plugin import CONNECT, CREATE, UPDATE, Attributes, Plugin

Operation = Literal["CREATE", "UPDATE", "DELETE", "CONNECT"]

_OPERATIONS = get_args(Operation)
_LONGEST_CAUSE = 1000
_logger = logging.getLogger("kubesim")


class Denied(Exception):
    """Raised by an admission hook to refuse the request. The text goes to the client."""


@dataclass
class Admission:
    """What an admission hook is asked about."""

    operation: Operation
    object: Any  # a mutating hook changes it in place; None for a DELETE
    old_object: Any  # None for a CREATE
    namespace: str
    name: str
    user: str
    dry_run: bool
    warnings: list[str]  # what a hook adds is shown to the client


@dataclass(eq=False)
class Hook:
    """A registered function. It is in force until it is removed, or its `with` block ends."""

    function: Callable[[Admission], object]
    resource: "Resource"
    subresource: str
    operations: Collection[str]
    mutating: bool
    active: bool = True

    def remove(self) -> None:
        self.active = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


class PythonHooks(Plugin):
    def __init__(self, informer: InformerFactory, *, catalog: Catalog, callbacks: Callbacks) -> None:
        super().__init__(informer)
        self._callbacks = callbacks
        self.catalog = catalog
        self._hooks: list[Hook] = []
        self.needs = self._hooks

    def add(
        self, resource: str, function: Callable[[Admission], object], operations: Collection[str], mutating: bool
    ) -> Hook:
        require_function(function, "a hook")
        if not operations or not {*operations} <= {*_OPERATIONS}:
            raise ValueError(f"operations must be some of {', '.join(_OPERATIONS)}")
        name, _, subresource = resource.partition("/")
        found = self.catalog.named(name)
        if subresource not in found.endpoints:
            raise ValueError(f"{found.qualified} has no subresource {quote(subresource)}")
        if not {*operations} & {*(possible := _operations_at(found.endpoints[subresource]))}:
            raise ValueError(f"the hook would never be called: {resource} sees {', '.join(possible) or 'no writes'}")
        hook = Hook(function, found, subresource, operations, mutating)
        self._hooks[:] = [*(kept for kept in self._hooks if kept.active), hook]
        return hook

    async def mutate(self, attributes: Attributes) -> None:
        for hook in tuple(self._hooks):
            if hook.mutating and not attributes.second_pass and _applies(hook, attributes):
                await _call(hook, attributes, self._callbacks)

    async def validate(self, attributes: Attributes) -> None:
        for hook in tuple(self._hooks):
            if not hook.mutating and _applies(hook, attributes):
                await _call(hook, attributes, self._callbacks)


def _operations_at(endpoint: Endpoint) -> list[str]:
    if isinstance(handler_of(endpoint), Connector):
        return [CONNECT]
    return [operation for operation in _OPERATIONS if operation.lower() in endpoint.verbs]


def _applies(hook: Hook, attributes: Attributes) -> bool:
    wanted = (str(hook.resource.qualified), hook.subresource)
    return (
        hook.active
        and attributes.operation in hook.operations
        and wanted == (attributes.resource, attributes.subresource)
    )


async def _call(hook: Hook, attributes: Attributes, callbacks: Callbacks) -> None:
    """The hook sees objects in the version that it named, whatever the client used."""
    request, scheme = attributes.request, attributes.request.endpoint.scheme
    version = hook.resource.endpoints[hook.subresource].api_version
    codec, name = scheme.codecs[version], _name_of(hook)

    async def shown(obj: Object | None) -> Object | None:
        if obj is None or attributes.operation == CONNECT:
            return obj
        return codec.shape((await scheme.convert_all([obj], version))[0])

    before = await shown(attributes.obj)
    where = (attributes.namespace, attributes.name, request.user.name, request.dry_run, request.warnings)
    operation = cast(Operation, attributes.operation)
    asked = Admission(operation, before and clone(before), await shown(attributes.old), *where)
    await _ask(hook, asked, callbacks)
    if hook.mutating and attributes.operation in (CREATE, UPDATE) and asked.object != before:
        try:
            changed = codec.decode(clone(asked.object), [])
        except (DecodeError, TypeError) as error:
            raise internal_error(f"webhook {quote(name)} made an object that cannot be read: {error}") from None
        codec.default(changed)
        (attributes.obj,) = await scheme.convert_all([codec.shape(changed)], request.endpoint.hub)
        attributes.run_again = True


async def _ask(hook: Hook, asked: Admission, callbacks: Callbacks) -> None:
    name = quote(_name_of(hook))
    try:
        await callbacks.call(hook.function, asked)
    except CallbackFailed as failure:
        error = failure.error
        if isinstance(error, Denied):
            raise ApiError(400, "", f"admission webhook {name} denied the request: {error}") from error
        _logger.error("the admission hook %s failed", name, exc_info=error)
        callbacks.note(hook, error)
        raise internal_error(f"failed calling webhook {name}: {repr(error)[:_LONGEST_CAUSE]}") from error


def _name_of(hook: Hook) -> str:
    return getattr(hook.function, "__name__", "hook")

"""Python functions as admission: what a webhook can do, with no TLS to set up."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal, Self, cast, get_args

from ..catalog.catalog import Catalog
from ..catalog.resource import Resource
from ..gocompat.text import quote
from ..meta.errors import ApiError, internal_error
from ..meta.objects import Object, clone
from ..rest.informer import InformerFactory
from ..schema.errors import DecodeError
from .plugin import CONNECT, CREATE, UPDATE, Attributes, Plugin

Operation = Literal["CREATE", "UPDATE", "DELETE", "CONNECT"]

_OPERATIONS = get_args(Operation)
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
    def __init__(self, informer: InformerFactory, *, catalog: Catalog) -> None:
        super().__init__(informer)
        self.catalog = catalog
        self._hooks: list[Hook] = []

    def add(
        self, resource: str, function: Callable[[Admission], object], operations: Collection[str], mutating: bool
    ) -> Hook:
        if not operations or not {*operations} <= {*_OPERATIONS}:
            raise ValueError(f"operations must be some of {', '.join(_OPERATIONS)}")
        name, _, subresource = resource.partition("/")
        found = self.catalog.named(name)
        if subresource not in found.endpoints:
            raise ValueError(f"{found.qualified} has no subresource {quote(subresource)}")
        hook = Hook(function, found, subresource, operations, mutating)
        self._hooks = [*(kept for kept in self._hooks if kept.active), hook]
        return hook

    async def mutate(self, attributes: Attributes) -> None:
        for hook in self._hooks:
            if hook.mutating and not attributes.second_pass and _applies(hook, attributes):
                await _call(hook, attributes)

    async def validate(self, attributes: Attributes) -> None:
        for hook in self._hooks:
            if not hook.mutating and _applies(hook, attributes):
                await _call(hook, attributes)


def _applies(hook: Hook, attributes: Attributes) -> bool:
    wanted = (str(hook.resource.qualified), hook.subresource)
    return (
        hook.active
        and attributes.operation in hook.operations
        and wanted == (attributes.resource, attributes.subresource)
    )


async def _call(hook: Hook, attributes: Attributes) -> None:
    """The hook sees objects in the version that it named, whatever the client used."""
    request, scheme = attributes.request, attributes.request.endpoint.scheme
    version = hook.resource.endpoints[hook.subresource].api_version
    codec, name = scheme.codecs[version], getattr(hook.function, "__name__", "hook")

    async def shown(obj: Object | None) -> Object | None:
        if obj is None or attributes.operation == CONNECT:
            return obj
        return codec.shape((await scheme.convert_all([obj], version))[0])

    before = await shown(attributes.obj)
    where = (attributes.namespace, attributes.name, request.user.name, request.dry_run, request.warnings)
    operation = cast(Operation, attributes.operation)
    asked = Admission(operation, before and clone(before), await shown(attributes.old), *where)
    try:
        # On a thread of its own, a hook may be slow or call the cluster.
        await asyncio.to_thread(_run, hook.function, asked)
    except Denied as denial:
        raise ApiError(400, "", f"admission webhook {quote(name)} denied the request: {denial}") from None
    except Exception as error:
        _logger.exception("the admission hook %s failed", name)
        raise internal_error(f"failed calling webhook {quote(name)}: {error!r}") from error
    if hook.mutating and attributes.operation in (CREATE, UPDATE) and asked.object != before:
        try:
            changed = codec.decode(clone(asked.object), [])
        except (DecodeError, TypeError) as error:
            raise internal_error(f"webhook {quote(name)} made an object that cannot be read: {error}") from None
        codec.default(changed)
        (attributes.obj,) = await scheme.convert_all([codec.shape(changed)], scheme.hub(request.endpoint.api_version))
        attributes.run_again = True


def _run(function: Callable[[Admission], object], asked: Admission) -> None:
    result = function(asked)
    if inspect.iscoroutine(result):
        asyncio.run(result)

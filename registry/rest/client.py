"""The API for callers in the same process. They take the same write path, but skip HTTP and authorization."""

import builtins
from dataclasses import dataclass

import orjson

from ..catalog.catalog import Catalog
from ..catalog.resource import Resource
from ..fieldmanager.entries import without_entries
from ..gocompat.text import quote
from ..meta import errors
from ..meta.objects import Object, clone
from ..meta.selectors import EVERYTHING, Selector
from ..meta.users import API_SERVER, User
from ..patch.request import APPLY_PATCH, MERGE_PATCH
from ..schema.errors import DecodeError
from ..schema.plans import Keys
from . import writes
from .informer import InformerFactory
from .listing import ListOptions
from .options import check_delete_options, check_write_options
from .request import Reply, Request
from .resources import handler_of

Named = Resource | str  # such as "deployments.apps"


class Client:
    """Arguments are never changed, and results are the caller's own. Refusals raise ApiError."""

    def __init__(self, catalog: Catalog, user: User, manager: str, warnings: builtins.list[str] | None = None) -> None:
        """The warnings of all its requests are added to `warnings`."""
        self._warnings = warnings
        self._catalog = catalog
        self._user = user
        self._manager = manager

    def request(self, resource: Named, namespace: str, name: str, subresource: str = "", **options: object) -> Request:
        found = self._catalog.named(resource) if isinstance(resource, str) else resource
        endpoint = found.endpoints.get(subresource)
        if endpoint is None:
            raise errors.no_such_path()
        manager = str(options.get("fieldManager") or self._manager)
        request = Request(self._user, endpoint, namespace if found.namespaced else "", name, manager, options)
        if self._warnings is not None:
            request.warnings = self._warnings
            if found.warning:
                request.warnings.append(found.warning)
        return request

    async def get(self, resource: Named, namespace: str, name: str, subresource: str = "") -> Object:
        request = self.request(resource, namespace, name, subresource)
        return await self._answer(request, await handler_of(request.endpoint).get(request))

    async def list(
        self, resource: Named, namespace: str = "", labels: Selector = EVERYTHING, fields: Selector = EVERYTHING
    ) -> list[Object]:
        request = self.request(resource, namespace, "")
        page = await handler_of(request.endpoint).list(request, ListOptions(labels, fields))
        return await request.endpoint.resource.load(page.records) if page.objects is None else page.objects

    async def create(self, resource: Named, obj: Object, subresource: str = "") -> Object:
        """For a subresource, such as `binding`, the body has the name of the parent."""
        request = self._creation(resource, obj, subresource)
        return await self._answer(request, await writes.create(request, _decode(request, obj)))

    async def submit(self, resource: Named, obj: Object, subresource: str = "") -> None:
        """As `create`, for a caller that has no use for the answer."""
        request = self._creation(resource, obj, subresource)
        await writes.create(request, _decode(request, obj))

    def _creation(self, resource: Named, obj: Object, subresource: str) -> Request:
        namespace, name = _identity(obj)
        return self.request(resource, namespace, name if subresource else "", subresource)

    async def update(self, resource: Named, obj: Object, subresource: str = "") -> Object:
        request = self.request(resource, *_identity(obj), subresource)
        return await self._answer(request, await writes.replace(request, _decode(request, obj)))

    async def patch(
        self, resource: Named, namespace: str, name: str, patch: object, style: str = MERGE_PATCH, subresource: str = ""
    ) -> Object:
        request = self.request(resource, namespace, name, subresource)
        return await self._answer(request, await writes.patch(request, style, orjson.dumps(patch)))

    async def apply(self, resource: Named, obj: Object, *, force: bool = False, subresource: str = "") -> Object:
        request = self.request(resource, *_identity(obj), subresource, fieldManager=self._manager, force=force)
        check_write_options("PatchOptions", request.options, is_apply=True)
        return await self._answer(request, await writes.patch(request, APPLY_PATCH, orjson.dumps(obj)))

    async def delete(self, resource: Named, namespace: str, name: str, **options: object) -> Object:
        """`options` are DeleteOptions, such as `gracePeriodSeconds=0`."""
        request = self.request(resource, namespace, name, "", **options)
        check_delete_options(request.options)
        return await self._answer(request, await handler_of(request.endpoint).delete(request))

    async def _answer(self, request: Request, reply: Reply) -> Object:
        return await answer(request, reply)


@dataclass(slots=True)
class Mould:
    """An object with a `generateName`, of which many are made. It is decoded, defaulted and tracked once for them."""

    obj: Object
    begun: bytes = b""
    begun_at: str = ""  # the time in its managedFields


class SharingClient(Client):
    """For controllers. Its results may be the informers' own objects, which saves parsing them: never change one."""

    def __init__(self, catalog: Catalog, user: User, manager: str, informer: InformerFactory) -> None:
        super().__init__(catalog, user, manager)
        self._informer = informer

    async def create_from(self, resource: Named, mould: Mould) -> Object:
        request = self._creation(resource, mould.obj, "")
        if (now := handler_of(request.endpoint).clock.timestamp()) != mould.begun_at:
            # With a request of its own, since a request remembers the object that it has shaped.
            first = self._creation(resource, mould.obj, "")
            mould.begun = orjson.dumps(await writes.begin_create(first, _decode(first, mould.obj)))
            mould.begun_at = now
        return await self._answer(request, await writes.finish_create(request, orjson.loads(mould.begun)))

    async def update_status(self, resource: Named, stored: Object, status: Object) -> Object:
        """`stored` is an informer's, so only the status has to be checked."""
        request = self.request(resource, *_identity(stored), "status")
        # A subresource ignores the managedFields that it is sent.
        sent = clone(without_entries(stored) | {"status": None}) | {"status": status}
        as_stored = ("metadata", "spec") if stored["apiVersion"] == request.endpoint.api_version else ()
        return await self._answer(request, await writes.replace(request, _decode(request, sent, as_stored)))

    async def _answer(self, request: Request, reply: Reply) -> Object:
        resource, record = request.endpoint.resource, reply.record
        if record and resource.scheme.serves_as_stored(record, resource.api_version):
            return self._informer.object_in(record) or await answer(request, reply)
        return await answer(request, reply)


def server_client(catalog: Catalog) -> Client:
    """For what the API server writes in its own name."""
    return Client(catalog, API_SERVER, "kube-apiserver")


def _identity(obj: Object) -> tuple[str, str]:
    meta = obj.get("metadata") or {}
    return meta.get("namespace") or "", meta.get("name") or ""


def _decode(request: Request, obj: Object, as_stored: Keys = ()) -> Object:
    unknown: list[str] = []
    try:
        decoded = request.endpoint.codec.decode(obj, unknown, as_stored)
    except DecodeError as error:
        raise errors.bad_request(str(error)) from None
    request.warnings += (f"unknown field {quote(path)}" for path in unknown)
    return decoded


async def answer(request: Request, reply: Reply) -> Object:
    """The reply as an object, in the version that was asked for."""
    endpoint = request.endpoint
    if reply.record is not None:
        return (await endpoint.resource.load([reply.record]))[0]
    if reply.stream:
        return {"text": b"".join([data async for data in reply.stream]).decode(errors="replace")}
    if reply.obj is None:
        return {"text": reply.text}
    if reply.obj.get("kind", endpoint.kind) != endpoint.kind:
        return reply.obj
    if reply.obj.get("apiVersion", endpoint.api_version) != endpoint.api_version:
        return (await endpoint.scheme.convert_all([reply.obj], endpoint.api_version))[0]
    return endpoint.codec.shape(reply.obj)

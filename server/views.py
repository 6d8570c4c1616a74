"""Objects and lists in the form that was asked for: as they are, as a Table, or as metadata alone."""

from collections.abc import Iterable

from ..registry.gocompat.text import dump_json
from ..registry.meta.errors import ApiError, bad_request
from ..registry.meta.field import Path, invalid
from ..registry.meta.objects import Object
from ..registry.rest.client import answer
from ..registry.rest.listing import Page
from ..registry.rest.printers import AGE, Printer
from ..registry.rest.request import Reply, Request
from ..registry.rest.resources import handler_of
from .negotiation import METADATA, METADATA_LIST, TABLE, Form
from .splicing import parse_past_entries, splice_arrays, splice_items
from .transport.messages import LongBody

_ROWS_AT_A_TIME = 50


async def encode_reply(request: Request, reply: Reply, form: Form) -> bytes:
    resource, record = request.endpoint.resource, reply.record
    if record and not form.kind and resource.scheme.serves_as_stored(record, resource.api_version):
        return record.data + b"\n"
    obj = await answer(request, reply)
    if form.kind == METADATA_LIST and obj["kind"] != "Status":
        raise _wrong_shape(form, "not a list", obj["apiVersion"].rpartition("/")[0], obj["kind"])
    return dump_json(obj if obj["kind"] == "Status" else await view(request, obj, form)) + b"\n"


async def view(request: Request, obj: Object, form: Form, *, with_columns: bool = True) -> Object:
    if form.kind == TABLE:
        metadata = {"resourceVersion": version} if (version := obj["metadata"].get("resourceVersion")) else {}
        return _table_of(
            handler_of(request.endpoint).printer, await _rows(request, [obj], form), metadata, form, with_columns
        )
    return _metadata_of(obj["metadata"], form) if form.kind else obj


async def encode_page(request: Request, page: Page, form: Form) -> LongBody:
    resource = request.endpoint.resource
    if form.kind == METADATA:
        raise _wrong_shape(form, "a list", resource.group, resource.list_kind)
    if not form.kind:
        return await _plain_list(request, page)
    if form.kind == TABLE:
        return await _table_page(request, page, form)
    items = [_metadata_of(obj["metadata"], form) for obj in await _objects(request, page)] or None
    whole = {"kind": form.kind, "apiVersion": form.api_version, "metadata": page.metadata, "items": items}
    return LongBody.of([dump_json(whole) + b"\n"])


async def _table_page(request: Request, page: Page, form: Form) -> LongBody:
    """A few objects are parsed at a time, as thousands at once would spend most of their time on memory."""
    printer, count = handler_of(request.endpoint).printer, len(page.records)
    as_stored = _all_as_stored(request, page)
    if count > _ROWS_AT_A_TIME and as_stored and printer.row_order is None:
        parts = [Page(page.records[start : start + _ROWS_AT_A_TIME]) for start in range(0, count, _ROWS_AT_A_TIME)]
    else:
        parts = [page]
    read = _printable if as_stored and request.endpoint.codec.typed else _objects
    rows = [dump_json(await _rows(request, await read(request, part), form)) for part in parts]
    return splice_arrays(_table_of(printer, [], page.metadata, form, True), rows)


def _all_as_stored(request: Request, page: Page) -> bool:
    scheme, version = request.endpoint.scheme, request.endpoint.resource.api_version
    return page.objects is None and all(scheme.serves_as_stored(record, version) for record in page.records)


async def _objects(request: Request, page: Page) -> list[Object]:
    if page.objects is None:
        return await request.endpoint.resource.load(page.records)
    return [request.endpoint.codec.shape(obj) for obj in page.objects]


async def _printable(_: Request, page: Page) -> list[Object]:
    """No cell of a built-in kind shows managedFields."""
    return [parse_past_entries(record.data) for record in page.records]


async def _plain_list(request: Request, page: Page) -> LongBody:
    """Made of the stored bytes where it can be. The items of a built-in list lose their kind and version."""
    resource, typed = request.endpoint.resource, request.endpoint.codec.typed
    version = resource.api_version
    if _all_as_stored(request, page):
        items = [record.data for record in page.records]
    else:
        items = [dump_json(obj) for obj in await _objects(request, page)]
    metadata = page.metadata if typed else {"continue": "", **page.metadata}
    empty = {"kind": resource.list_kind, "apiVersion": version, "metadata": metadata, "items": []}
    return splice_items(empty, items, omitting={"kind": resource.kind, "apiVersion": version} if typed else {})


async def _rows(request: Request, objects: list[Object], form: Form) -> list[Object]:
    endpoint = request.endpoint
    include = _included(request)
    printer, now = handler_of(endpoint).printer, handler_of(endpoint).clock.now()
    printable = await endpoint.scheme.convert_all(objects, endpoint.hub)
    pairs: Iterable[tuple[Object, Object]] = zip(printable, objects, strict=True)
    if order := printer.row_order:
        pairs = sorted(pairs, key=lambda pair: order(pair[0]))
    rows = []
    for in_hub, obj in pairs:
        row: Object = {"cells": printer.cells(in_hub, now)}
        if conditions := printer.row_conditions(in_hub):
            row["conditions"] = conditions
        if include == "Metadata":
            row["object"] = _metadata_of(printer.row_metadata(in_hub), form)
        else:
            row["object"] = obj if include == "Object" else None
        rows.append(row)
    return rows


def bookmark_table(request: Request, bookmark: Object, form: Form, *, with_columns: bool) -> Object:
    """One blank row, which carries the bookmark's metadata."""
    printer = handler_of(request.endpoint).printer
    cells = ["<unknown>" if column == AGE else 0 if column.type == "integer" else "" for column in printer.columns]
    included = {"Object": bookmark, "Metadata": _metadata_of(bookmark["metadata"], form)}.get(_included(request))
    metadata = {"resourceVersion": bookmark["metadata"]["resourceVersion"]}
    return _table_of(printer, [{"cells": cells, "object": included}], metadata, form, with_columns)


def _included(request: Request) -> str:
    include = request.query.get("includeObject") or "Metadata"
    if include not in ("Metadata", "Object", "None"):
        why = invalid(Path("includeObject"), include, "must be 'Metadata', 'Object', 'None', or empty")
        raise bad_request(f"Unable to convert to Table as requested: {why}")
    return include


def _table_of(printer: Printer, rows: list[Object], metadata: Object, form: Form, with_columns: bool) -> Object:
    return {
        "kind": TABLE,
        "apiVersion": form.api_version,
        "metadata": metadata,
        "columnDefinitions": printer.columns if with_columns else None,
        "rows": rows,
    }


def _metadata_of(metadata: Object, form: Form) -> Object:
    return {"kind": METADATA, "apiVersion": form.api_version, "metadata": metadata}


def _wrong_shape(form: Form, actually: str, group: str, kind: str) -> ApiError:
    go_type = f"*{group.partition('.')[0] or 'core'}.{kind}"
    return ApiError(
        406, "NotAcceptable", f"you requested {form.kind}, but the requested object is {actually} ({go_type})"
    )

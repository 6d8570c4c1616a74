"""The `proxy` subresource: any HTTP request, sent on to a port of a pod."""

from functools import partial

import aiohttp
from aiohttp import web

from ...registry.egress.dialer import Destination, Dialer
from ...registry.egress.tls import unverified_context
from ...registry.kinds.core.proxies import KubeletApi, Location
from ...registry.meta import errors
from ..responses import object_response, text_response
from ..transport.messages import AnyResponse, Response
from .links import MAX_PAGE_BYTES, Rewrite, rewrite_page, through_proxy
from .reverse_proxy import end_to_end, forwarded_headers, pass_on, relay_as_it_comes
from .upgrade import is_upgrade


def split_path(http: web.BaseRequest, *, namespaced: bool) -> tuple[str, str]:
    """Up to `/proxy`, and what follows it. Both stay escaped."""
    steps, count = http.rel_url.raw_path.lstrip("/").split("/"), 7 if namespaced else 5
    return "/" + "/".join(steps[:count]), "".join(f"/{step}" for step in steps[count:])


async def serve_proxy(
    dialer: Dialer, http: web.BaseRequest, location: Location | KubeletApi, prefix: str, path: str
) -> AnyResponse:
    query = f"?{text}" if (text := http.rel_url.raw_query_string) else ""
    if not path and http.method in ("GET", "HEAD") and not is_upgrade(http):
        return web.Response(status=301, headers={"Location": f"{prefix}/{query}"})  # or relative links would miss
    if isinstance(location, KubeletApi):
        return _answer_as_kubelet(location, path.strip("/"))
    backend = location.backend
    destination = Destination(f"{location.scheme}://{backend.address}", backend=backend)
    relay = partial(_relay, partial(through_proxy, prefix, (backend.address, http.host)))
    headers, tls = forwarded_headers(http), unverified_context()
    return await pass_on(dialer, http, destination, (path or "/") + query, headers=headers, tls=tls, relay=relay)


async def _relay(rewrite: Rewrite, http: web.BaseRequest, answer: aiohttp.ClientResponse) -> web.StreamResponse:
    headers, page = end_to_end(answer.headers), bytearray()
    if "Location" in headers:
        headers["Location"] = rewrite(headers["Location"])
    elif answer.content_type == "text/html" and http.method != "HEAD":
        while len(page) <= MAX_PAGE_BYTES and (chunk := await answer.content.readany()):
            page += chunk
        if 0 < len(page) <= MAX_PAGE_BYTES:
            page[:] = rewrite_page(bytes(page), headers.get("Content-Encoding", ""), rewrite)
            headers["Content-Length"] = str(len(page))
    return await relay_as_it_comes(http, answer, headers, bytes(page))


def _answer_as_kubelet(kubelet: KubeletApi, path: str) -> Response:
    if path == "healthz":
        return text_response("ok")
    if path == "pods":
        return object_response({"kind": "PodList", "apiVersion": "v1", "metadata": {}, "items": kubelet.pods})
    raise errors.not_implemented(f"kubesim's kubelet serves /healthz and /pods, and not /{path}")

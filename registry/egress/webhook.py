"""Posting to a webhook, with failures in the words of the real server's client."""

import posixpath
from urllib.parse import urlsplit

from ..gocompat.text import quote
from ..meta.objects import Object
from .complaints import complaint
from .dialer import Dialer, DialError


async def post(dialer: Dialer, config: Object, body: bytes, timeout: int) -> bytes:
    """Raises DialError, also for an answer that is no success."""
    query = f"timeout={timeout}s"
    try:
        answer = await dialer.call(_with_clean_path(config), body, timeout, query)
    except DialError as error:
        raise DialError(f"Post {quote(f'{_address(config)}?{query}')}: {error}") from error
    if not 200 <= answer.code <= 206:
        raise DialError(complaint(answer))
    return answer.body


def _address(config: Object) -> str:
    if service := config.get("service"):
        return f"https://{service['name']}.{service['namespace']}.svc:{service['port']}{service.get('path') or '/'}"
    url: str = config["url"]
    return url if url.count("/") > 2 else f"{url}/"


def _with_clean_path(config: Object) -> Object:
    """As client-go sends it. envtest registers URLs with a double slash, which a Go server would redirect."""
    if service := config.get("service"):
        return config | {"service": service | {"path": _clean(service.get("path") or "")}}
    url = urlsplit(config["url"])
    return config | {"url": url._replace(path=_clean(url.path)).geturl()}


def _clean(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))

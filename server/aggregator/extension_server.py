"""Calls to the server behind an APIService, made as the front proxy: with its certificate, in a user's name."""

import ssl
from functools import cached_property
from urllib.parse import quote

import aiohttp
from aiohttp import web
from multidict import CIMultiDict

from ...registry.egress.dialer import Answer, Dialer, DialError, read_answer
from ...registry.egress.tls import trusting_context, unverified_context
from ...registry.meta.objects import Object
from ...registry.meta.users import MASTERS, User
from ..certificates import Pair
from ..responses import text_response
from ..streams.reverse_proxy import end_to_end, forwarded_headers, pass_on, relay_as_it_comes
from ..transport.messages import AnyResponse, Response
from .trust import EXTRA, GROUP, UID, USER

_AGGREGATOR = User("system:kube-aggregator", groups=(MASTERS,))
_TIMEOUT = 5.0


class ExtensionServer:
    def __init__(self, spec: Object, dialer: Dialer, certificate: Pair) -> None:
        self.spec = spec
        self._dialer = dialer
        self._certificate = certificate

    async def get(
        self, path: str, accept: str = "application/json", *, verify: bool = True, user: User = _AGGREGATOR
    ) -> Answer:
        """Raises DialError."""
        headers = _in_the_name_of(user, CIMultiDict(Accept=accept))
        destination, tls = self._dialer.locate(self.spec["service"]), self._tls if verify else self._unverified_tls
        try:
            return await read_answer(self._dialer.exchange(destination, "GET", path, headers, None, tls), _TIMEOUT)
        except DialError as error:
            # Pods take turns, and a condition's message should not change with them.
            address = destination.url.partition("://")[2]
            raise DialError(str(error).replace(address, self.address) if destination.backend else error) from error

    @property
    def address(self) -> str:
        return "{name}.{namespace}.svc:{port}".format_map(self.spec["service"])

    async def proxy(self, http: web.BaseRequest, user: User) -> AnyResponse:
        try:
            destination, tls = self._dialer.locate(self.spec["service"]), self._tls
        except DialError:
            return service_unavailable()
        headers = _in_the_name_of(user, forwarded_headers(http))
        headers.popall("Host", None)
        path = http.rel_url.raw_path_qs
        return await pass_on(self._dialer, http, destination, path, headers=headers, tls=tls, relay=_relay)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        if self.spec.get("insecureSkipTLSVerify"):
            return self._unverified_tls
        try:
            return self._certificate.load_into(trusting_context(self.spec.get("caBundle", "")))
        except (OSError, ValueError) as error:
            raise DialError(str(error)) from error

    @cached_property
    def _unverified_tls(self) -> ssl.SSLContext:
        return self._certificate.load_into(unverified_context())


def service_unavailable() -> Response:
    return text_response("service unavailable\n", 503)


def _in_the_name_of(user: User, headers: CIMultiDict[str]) -> CIMultiDict[str]:
    headers[USER] = user.name
    headers.extend([(UID, user.uid)] if user.uid else [])
    headers.extend([(GROUP, group) for group in user.groups])
    headers.extend([(EXTRA + quote(key, safe=""), value) for key, values in user.extra.items() for value in values])
    return headers


async def _relay(http: web.BaseRequest, answer: aiohttp.ClientResponse) -> AnyResponse:
    if 300 <= answer.status < 400 and "Location" in answer.headers:
        return text_response("the backend attempted to redirect this request, which is not permitted", 502)
    return await relay_as_it_comes(http, answer, end_to_end(answer.headers))

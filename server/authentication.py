"""Who a request comes from: a client certificate, a bearer token or nobody, and then whom they impersonate."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from ..registry.assembly import Registry
from ..registry.auth.constrained import ConstrainedImpersonation
from ..registry.auth.impersonation import impersonate
from ..registry.auth.tokens import InvalidToken
from ..registry.meta import errors
from ..registry.meta.memo import remember
from ..registry.meta.users import ANONYMOUS, AUTHENTICATED, CREDENTIAL_ID, User
from .credentials import Credentials
from .target import Target
from .transport.messages import HttpRequest
from .transport.tls import TlsTransport

_UID_ATTRIBUTE = "1.3.6.1.4.1.57683.2"
_KEPT_CERTIFICATES = 256
_EXTRA = "impersonate-extra-"


class Authenticator:
    def __init__(self, registry: Registry, credentials: Credentials) -> None:
        self._authorizer = registry.authorizer
        self._refusal = errors.bad_request if registry.features.since("1.35") else errors.internal_error
        is_constrained = registry.features.on("ConstrainedImpersonation")
        self._constrained = ConstrainedImpersonation(self._authorizer) if is_constrained else None
        self._tokens = registry.tokens
        self._tokens.fixed = credentials.users
        self._certified: dict[bytes, User | None] = {}

    def user_of(self, request: HttpRequest) -> User:
        """Raises Unauthorized for a wrong token, and Forbidden for an impersonation that is not allowed."""
        user = self._by_certificate(request.transport) or self._by_token(request) or ANONYMOUS
        return self._impersonated(user, request) if " impersonate-" in f" {' '.join(request.headers)}".lower() else user

    def _by_certificate(self, transport: TlsTransport) -> User | None:
        if (encoded := transport.certificate) is None:
            return None
        known = self._certified
        return known.get(encoded) or remember(known, encoded, _user_in(transport, encoded), limit=_KEPT_CERTIFICATES)

    def _by_token(self, request: HttpRequest) -> User | None:
        scheme, _, rest = request.headers.get("Authorization", "").partition(" ")
        token = rest.partition(" ")[0]
        if not token or scheme.lower() != "bearer":
            return None
        try:
            return self._tokens.fixed.get(token) or self._tokens.review(token).user
        except InvalidToken:
            raise errors.unauthorized() from None

    def _impersonated(self, user: User, request: HttpRequest) -> User:
        sent: dict[str, list[str]] = {}
        for header, value in request.headers.items():
            sent.setdefault(header.lower(), []).append(value.encode(errors="replace").decode())
        extra = {unquote(header.removeprefix(_EXTRA)): sent[header] for header in sent if header.startswith(_EXTRA)}
        name, uid = (sent.get(f"impersonate-{part}", [""])[0] for part in ("user", "uid"))
        groups = tuple(sent.get("impersonate-group", ()))
        wanted = User(name, uid, groups, extra)
        if name and self._constrained:
            return self._constrained.impersonate(replace(Target(request).access, user=user), wanted)
        if name:
            return impersonate(self._authorizer, user, wanted)
        if (uid or groups or extra) and self._constrained:
            raise errors.bad_request("requested a group, a uid or an extra without impersonating a user name")
        if uid or groups or extra:
            raise self._refusal("requested a group, a uid or an extra without impersonating a user")
        return user


def _user_in(transport: TlsTransport, encoded: bytes) -> User | None:
    """The TLS layer has verified any certificate that gets this far."""
    certificate = transport.get_extra_info("ssl_object").getpeercert()
    names = list(_attribute(certificate, "commonName"))
    if not names:
        return None
    groups = tuple(_attribute(certificate, "organizationName"))
    return User(
        names[-1],
        next(_attribute(certificate, _UID_ATTRIBUTE), ""),
        groups if AUTHENTICATED in groups else (*groups, AUTHENTICATED),
        {CREDENTIAL_ID: [f"X509SHA256={hashlib.sha256(encoded).hexdigest()}"]},
    )


def _attribute(certificate: dict[str, Any], wanted: str) -> Iterator[str]:
    return (value for part in certificate["subject"] for name, value in part if name == wanted)

"""URLs as Go reads them. It is stricter than `urllib`, and its complaints are part of some messages."""

import re
from dataclasses import dataclass
from urllib.parse import quote as percent_encode
from urllib.parse import unquote_to_bytes

from .text import quote

_SCHEME = re.compile(r"([A-Za-z][-A-Za-z0-9+.]*+):")
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2}).{0,2}", re.DOTALL)
_BAD_IN_HOST = re.compile(r"(%(?!25)[0-7][0-9A-Fa-f])|[ #/?@\\^`{|}]")
_USER = re.compile(r"[-\w.:~!$&'()*+,;=%@]*", re.ASCII)
_ENCODED_PATH = re.compile(r"[-\w.~!$&'()*+,;=:@\[\]%/]*", re.ASCII)


@dataclass(frozen=True, slots=True)
class Url:
    """The parts are as they were written, but for the scheme's case."""

    scheme: str = ""
    user: str | None = None
    host: str = ""  # with its port
    path: str = ""
    query: str = ""
    fragment: str = ""

    @property
    def port(self) -> str:
        found = re.search(r":([0-9]*+)\Z", self.host)
        return found[1] if found else ""

    @property
    def hostname(self) -> str:
        name = self.host.removesuffix(f":{self.port}")
        return name[1:-1] if name.startswith("[") and name.endswith("]") else name

    @property
    def escaped_path(self) -> str:
        return (
            self.path
            if _ENCODED_PATH.fullmatch(self.path)
            else percent_encode(unquote_to_bytes(self.path), "$&+,/:;=@")
        )


def parse_url(text: str, *, for_request: bool = False) -> Url:
    """A URL for a request is absolute, or an absolute path, and has no fragment. Raises ValueError."""
    rest, _, fragment = (text, "", "") if for_request else text.partition("#")
    shown = rest
    try:
        scheme, user, host, path, query = _split(rest, for_request)
        shown = text
        check_escapes(fragment)
    except ValueError as error:
        raise ValueError(f"parse {quote(shown)}: {error}") from None
    return Url(scheme, user, host, path, query, fragment)


def check_escapes(text: str) -> None:
    if bad := _BAD_ESCAPE.search(text):
        raise ValueError(f"invalid URL escape {quote(bad[0])}")


def _split(text: str, for_request: bool) -> tuple[str, str | None, str, str, str]:
    if re.search(r"[\x00-\x1f\x7f]", text):
        raise ValueError("net/url: invalid control character in URL")
    if for_request and not text:
        raise ValueError("empty url")
    if text.startswith(":"):
        raise ValueError("missing protocol scheme")
    scheme = found[1].lower() if (found := _SCHEME.match(text)) else ""
    rest, _, query = text[found.end() if found else 0 :].partition("?")
    if not rest.startswith("/") and text != "*":
        if scheme:
            return scheme, None, "", "", query
        if for_request:
            raise ValueError("invalid URI for request")
        if ":" in rest.partition("/")[0]:
            raise ValueError("first path segment in URL cannot contain colon")
    user, host = None, ""
    if rest.startswith("//") and (scheme or not (for_request or rest.startswith("///"))):
        authority, slash, path = rest[2:].partition("/")
        (user, host), rest = _split_authority(authority), slash + path
    check_escapes(rest)
    return scheme, user, host, rest, query


def _split_authority(authority: str) -> tuple[str | None, str]:
    user, at, host = authority.rpartition("@")
    if host.startswith("[") and "]" not in host:
        raise ValueError("missing ']' in host")
    port = host.rpartition("]")[2] if host.startswith("[") else host[host.rfind(":") :] if ":" in host else ""
    if not re.fullmatch("(:[0-9]*)?", port):
        raise ValueError(f"invalid port {quote(port)} after host")
    check_escapes(host)
    if bad := _BAD_IN_HOST.search(host):
        raise ValueError(
            f"invalid URL escape {quote(bad[0])}" if bad[1] else f"invalid character {quote(bad[0])} in host name"
        )
    if not _USER.fullmatch(user):
        raise ValueError("net/url: invalid userinfo")
    check_escapes(user)
    return user if at else None, host

"""The token that says where the next page of a list starts, and at which revision."""

import base64
import posixpath
import re
from typing import NamedTuple

import orjson

from ..meta.errors import ApiError, bad_request
from ..meta.objects import Object
from ..schema.errors import DecodeError
from ..schema.json_text import parse_json

_VERSION = "meta.k8s.io/v1"
_LATEST = -1
_EXPIRED = (
    "The provided continue parameter is too old to display a consistent list result. You can start a new list "
    "without the continue parameter, or use the continue token in this response to retrieve the remainder of the "
    "results. Continuing with the provided token results in an inconsistent list - objects that were created, "
    "modified, or deleted between the time the first chunk was returned and now may show up in the list."
)


class Position(NamedTuple):
    revision: int  # negative for the latest
    start: str = ""  # the first key, without the namespace if the list is of one

    @property
    def token(self) -> str:
        content = orjson.dumps({"v": _VERSION, "rv": self.revision, "start": self.start})
        return base64.urlsafe_b64encode(content).decode().rstrip("=")


class TokenExpired(ApiError):
    """It brings a token that goes on from the same key, at the latest revision."""

    def __init__(self, start: str) -> None:
        super().__init__(410, "Expired", _EXPIRED)
        self._token = Position(_LATEST, start).token

    @property
    def status(self) -> Object:
        return super().status | {"metadata": {"continue": self._token}}


def read_token(token: str) -> Position:
    content = _content(token)
    version, revision, start = content.get("v", ""), content.get("rv", 0), content.get("start", "")
    if (type(version), type(revision), type(start)) != (str, int, str):
        raise _invalid("it was not issued by this server")
    if version != _VERSION:
        raise _invalid(f"server does not recognize this encoded version {version}")
    if not revision:
        raise _invalid(f"incorrect encoded start resourceVersion (version {_VERSION})")
    if not start:
        raise _invalid(f"encoded start key empty (version {_VERSION})")
    key = start.removeprefix("/")
    if posixpath.normpath(f"/{key}") != f"/{key}":
        raise _invalid(start)
    return Position(revision, key)


def _content(token: str) -> Object:
    illegal = re.search(r"[^A-Za-z0-9_-]", token)
    if illegal or len(token) % 4 == 1:
        raise _invalid(f"illegal base64 data at input byte {illegal.start() if illegal else len(token) - 1}")
    try:
        content = parse_json(base64.urlsafe_b64decode(token + "=="), [])
    except DecodeError as error:
        raise _invalid(str(error)) from None
    return content if isinstance(content, dict) else {}


def _invalid(why: str) -> ApiError:
    return bad_request(f"invalid continue token: continue key is not valid: {why}")

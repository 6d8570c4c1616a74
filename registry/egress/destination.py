"""Where a call out goes, and how it can fail."""

from typing import NamedTuple

from .endpoints import Backend


class Destination(NamedTuple):
    url: str
    server_name: str | None = None  # that the certificate must have, if that is not the URL's host
    backend: Backend | None = None  # the URL's host is then not dialled


class DialError(Exception):
    """The call was not made, or brought no answer."""


class DialTimeout(DialError):
    pass

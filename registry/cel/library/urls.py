"""`url(text)` and its parts."""

from contextlib import suppress
from dataclasses import astuple
from operator import attrgetter
from urllib.parse import unquote_plus

from ...gocompat.urls import Url, check_escapes, parse_url
from ..errors import EvalError
from ..functions import declare, succeeds
from ..meter import Meter, tenth

_PARTS = {"Scheme": "scheme", "Host": "host", "Hostname": "hostname", "Port": "port", "EscapedPath": "escaped_path"}


class _Url(Url):
    kind = "kubernetes.URL"


def _url(text: str) -> _Url:
    try:
        parse_url(text, for_request=True)
        return _Url(*astuple(parse_url(text)))
    except ValueError as error:
        raise EvalError(f"URL parse error during conversion from string: {error}") from None


def _is_url(meter: Meter, text: str) -> bool:
    meter.spend(0, 100 + len(text))
    return succeeds(_url)(text)


def _query(meter: Meter, url: Url) -> dict[str, list[str]]:
    meter.allot(64 * len(url.query))
    query: dict[str, list[str]] = {}
    for pair in url.query.split("&"):
        if pair and ";" not in pair:
            with suppress(ValueError):
                check_escapes(pair)
                key, _, value = pair.partition("=")
                query.setdefault(unquote_plus(key), []).append(unquote_plus(value))
    return query


OVERLOADS = [
    declare(f"url(string) -> {_Url.kind}", _url, cost=tenth, size=lambda size: size),
    declare("isURL(string) -> bool", _is_url, metered=True),
    declare(f"{_Url.kind} .getQuery() -> map(string, list(string))", _query, metered=True),
    *(declare(f"{_Url.kind} .get{name}() -> string", attrgetter(part)) for name, part in _PARTS.items()),
]

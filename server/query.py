"""Options from a request's query string."""

import re

from multidict import MultiMapping

from ..registry.listing import ListOptions
from ..registry.meta import errors
from ..registry.meta.gotext import quote
from ..registry.meta.objects import Object, Qualified
from ..registry.meta.selector_syntax import parse_field_selector, parse_label_selector
from ..registry.meta.selectors import SelectorError

Query = MultiMapping[str]


def flag(query: Query, name: str) -> bool | None:
    """Anything but 0 and false is true, as in Go's API."""
    value = query.get(name)
    return None if value is None else value.lower() not in ("0", "false")


def integer(query: Query, name: str) -> int | None:
    value = query.get(name)
    if value is None:
        return None
    if not re.fullmatch(r"[+-]?[0-9]+", value):
        raise errors.bad_request(f"strconv.ParseInt: parsing {quote(value)}: invalid syntax")
    if len(value) > 20 or not -(2**63) <= int(value) < 2**63:
        raise errors.bad_request(f"strconv.ParseInt: parsing {quote(value)}: value out of range")
    return int(value)


def list_options(query: Query, *, watch: bool) -> ListOptions:
    try:
        options = ListOptions(
            labels=parse_label_selector(query.get("labelSelector", "")),
            fields=parse_field_selector(query.get("fieldSelector", "")),
            resource_version=query.get("resourceVersion", ""),
            match=query.get("resourceVersionMatch", ""),
            limit=integer(query, "limit") or 0,
            continue_token=query.get("continue", ""),
            watch=watch,
            initial_events=flag(query, "sendInitialEvents"),
            bookmarks=bool(flag(query, "allowWatchBookmarks")),
            timeout=integer(query, "timeoutSeconds") or 0,
        )
    except SelectorError as error:
        raise errors.bad_request(str(error)) from None
    errors.refuse_invalid(Qualified("meta.k8s.io", "ListOptions"), "", options.validate())
    return options


def write_options(query: Query, *, patch: bool = False) -> Object:
    if not query:
        return {}
    return _present(
        dryRun=query.getall("dryRun", None),
        force=flag(query, "force") if patch else None,
        fieldManager=query.get("fieldManager") or None,
        fieldValidation=query.get("fieldValidation") or None,
    )


def delete_options(query: Query) -> Object:
    return _present(
        gracePeriodSeconds=integer(query, "gracePeriodSeconds"),
        preconditions=_present(uid=query.get("uid"), resourceVersion=query.get("resourceVersion")) or None,
        orphanDependents=flag(query, "orphanDependents"),
        propagationPolicy=query.get("propagationPolicy"),
        dryRun=query.getall("dryRun", None),
    )


def _present(**values: object) -> Object:
    return {name: value for name, value in values.items() if value is not None}

"""Options from a request's query string."""

from multidict import MultiMapping

from ..registry.gocompat.times import parse_duration
from ..registry.meta import errors
from ..registry.meta.objects import Object, Qualified
from ..registry.meta.selector_syntax import parse_field_selector, parse_label_selector
from ..registry.meta.selectors import SelectorError
from ..registry.rest.listing import ListOptions
from ..registry.rest.options import flag, integer
from ..registry.versions.features import Features

Query = MultiMapping[str]


def list_options(query: Query, features: Features, *, watch: bool) -> ListOptions:
    limit, timeout = integer(query, "limit"), integer(query, "timeoutSeconds")
    try:
        options = ListOptions(
            labels=parse_label_selector(query.get("labelSelector", "")),
            fields=parse_field_selector(query.get("fieldSelector", "")),
            resource_version=query.get("resourceVersion", ""),
            match=query.get("resourceVersionMatch", ""),
            limit=limit or 0,
            continue_token=query.get("continue", ""),
            watch=watch,
            initial_events=flag(query, "sendInitialEvents"),
            bookmarks=bool(flag(query, "allowWatchBookmarks")),
            timeout=timeout or 0,
            watch_list=features.on("WatchList"),
        )
    except SelectorError as error:
        raise errors.bad_request(str(error)) from None
    errors.refuse_invalid(Qualified("meta.k8s.io", "ListOptions"), "", options.validate())
    return options


def request_timeout(query: Query) -> float | None:
    try:
        seconds = parse_duration(query.get("timeout") or "0")
    except ValueError as error:
        raise errors.bad_request(f"invalid timeout specified in the request URL - {error}") from None
    return seconds if seconds > 0 else None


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

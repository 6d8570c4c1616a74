"""Asks providers for the values of placeholders, and for what a Rego policy wants to know."""

import asyncio
import ssl
from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from ..egress.dialer import Dialer, DialError
from ..gocompat.text import aggregate
from ..meta.objects import Object, dig
from .errors import MutationError
from .external_data import Placeholder, Provider

DEFAULT_TIMEOUT = 5
MAX_TIMEOUT = 3600
Answer = dict[str, Object] | MutationError  # the items by key, or why there are none


async def fill_placeholders(obj: Object, providers: Mapping[str, Provider], dialer: Dialer) -> None:
    """Each provider gets one call with all its keys, and the calls run side by side."""
    places = list(_placeholders(obj))
    keys: dict[str, set[str]] = {}
    for _, _, placeholder in places:
        keys.setdefault(placeholder.source.provider, set()).add(placeholder.key)
    calls = (_ask(name, providers.get(name), sorted(wanted), dialer) for name, wanted in keys.items())
    answers = dict(zip(keys, await asyncio.gather(*calls), strict=True))
    failures = []
    for holder, field, placeholder in places:
        source = placeholder.source
        value = _value(answers[source.provider], placeholder)
        if isinstance(value, str):
            holder[field] = value
        elif source.failure_policy == "Fail":
            failures.append(str(value))
        else:
            holder[field] = source.default if source.failure_policy == "UseDefault" else placeholder.key
    if failures:
        raise MutationError(f"failed to resolve external data placeholders: {aggregate(failures)}")


def _placeholders(value: Any) -> Iterator[tuple[Object, str, Placeholder]]:
    if isinstance(value, list):
        for item in value:
            yield from _placeholders(item)
    elif isinstance(value, dict):
        for field, child in value.items():
            yield from [(value, field, child)] if isinstance(child, Placeholder) else _placeholders(child)


async def _ask(name: str, provider: Provider | None, keys: list[str], dialer: Dialer) -> Answer:
    if provider is None:
        return MutationError(f"failed to find external data provider {name}")
    try:
        _, response = await _post(provider, keys, dialer)
    except (DialError, orjson.JSONDecodeError) as error:
        return MutationError(f"failed to send external data request to provider {name}: {error}")
    system_error = str(dig(response, "systemError") or "").strip()
    if system_error or dig(response, "idempotent") is not True:
        why = f"non-empty system error: {system_error}" if system_error else "non-idempotent response"
        return MutationError(f"failed to validate external data response from provider {name}: {why}")
    return {item.get("key", ""): item for item in _items(response)}


async def external_data(provider: Provider | None, keys: list[str], dialer: Dialer) -> Object:
    """What the Rego function of this name returns."""
    if not keys:
        return {"responses": [], "errors": [], "status_code": 0, "system_error": ""}
    if provider is None:
        return _failure(400, "key is not found in provider cache")
    try:
        code, response = await _post(provider, keys, dialer)
    except DialError as error:
        return _failure(500, f"failed to send external data request: {error}")
    except orjson.JSONDecodeError as error:
        return _failure(500, f"failed to unmarshal external data response: {error}")
    return {
        "responses": [[item.get("key", ""), item.get("value")] for item in _items(response) if not item.get("error")],
        "errors": [[item.get("key", ""), item["error"]] for item in _items(response) if item.get("error")],
        "status_code": code,
        "system_error": dig(response, "systemError") or "",
    }


def _failure(code: int, why: str) -> Object:
    return {"responses": None, "errors": None, "status_code": code, "system_error": why}


async def _post(provider: Provider, keys: list[str], dialer: Dialer) -> tuple[int, Any]:
    request = {"apiVersion": "externaldata.gatekeeper.sh/v1beta1", "kind": "ProviderRequest", "request": {"keys": keys}}
    address = {"url": provider.url, "caBundle": provider.ca_bundle}
    timeout = min(provider.timeout or DEFAULT_TIMEOUT, MAX_TIMEOUT)
    code, body, _ = await dialer.call(address, orjson.dumps(request), timeout, minimum_tls=ssl.TLSVersion.TLSv1_3)
    return code, dig(orjson.loads(body), "response")


def _items(response: Any) -> list[Object]:
    items = given if isinstance(given := dig(response, "items"), list) else []
    return [item for item in items if isinstance(item, dict) and isinstance(item.get("key", ""), str)]


def _value(answer: Answer, placeholder: Placeholder) -> str | MutationError:
    provider = placeholder.source.provider
    if isinstance(answer, MutationError):
        return answer
    if (item := answer.get(placeholder.key)) is None:
        return MutationError(f"failed to find external data item in response for provider {provider}")
    if item.get("error"):
        return MutationError(f"failed to retrieve external data item from provider {provider}: {item['error']}")
    if not isinstance(value := item.get("value"), str):
        return MutationError(f"failed to convert external data item value from provider {provider} to string")
    return value

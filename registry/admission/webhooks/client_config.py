"""The rules for saying where a webhook is."""

from urllib.parse import unquote

from ...gocompat.urls import parse_url
from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import formatted, present

REVIEW_VERSIONS = ("v1", "v1beta1")
_FORM = "; desired format: https://host[/path]"


def validate_client_config(config: Object, path: Path) -> Errors:
    url, service = config.get("url"), config.get("service")
    if url is not None and service is None:
        yield from _validate_url(url, path / "url")
    elif service is not None and url is None:
        yield from _validate_service(service, path / "service")
    else:
        yield required(path, "exactly one of url or service is required")


def validate_review_versions(versions: list[str], path: Path) -> Errors:
    seen = set()
    for index, version in enumerate(versions):
        if version in seen:
            yield invalid(path[index], version, "duplicate version")
        else:
            yield from formatted(version, path[index], names.dns_1035_label)
        seen.add(version)
    if seen.isdisjoint(REVIEW_VERSIONS):
        yield invalid(path, versions, f"must include at least one of {', '.join(REVIEW_VERSIONS)}")


def _validate_url(text: str, path: Path) -> Errors:
    try:
        url = parse_url(text)
    except ValueError as error:
        yield required(path, f"url must be a valid URL: {error}{_FORM}")
        return
    if url.scheme != "https":
        yield invalid(path, url.scheme, f"'https' is the only allowed URL scheme{_FORM}")
    if not url.host:
        yield invalid(path, "", f"host must be specified{_FORM}")
    if url.user is not None:
        yield invalid(path, url.user, "user information is not permitted in the URL")
    if url.fragment:
        yield invalid(path, unquote(url.fragment), "fragments are not permitted in the URL")
    if url.query:
        yield invalid(path, url.query, "query parameters are not permitted in the URL")


def _validate_service(service: Object, path: Path) -> Errors:
    # The real server mixes these two up.
    yield from present(service.get("namespace"), path / "name")
    yield from present(service.get("name"), path / "namespace")
    if not 1 <= (port := service.get("port", 0)) <= 65535:
        yield invalid(path / "port", port, "port is not valid: must be between 1 and 65535, inclusive")
    if (text := service.get("path") or "/") != "/":
        yield from (invalid(path / "path", text, fault) for fault in _path_faults(text))


def _path_faults(text: str) -> list[str]:
    faults = [] if text.startswith("/") else ["must start with a '/'"]
    for index, segment in enumerate(text[1:].removesuffix("/").split("/")):
        if segment:
            faults += (f"segment[{index}]: {fault}" for fault in names.dns_subdomain(segment))
        else:
            faults.append(f"segment[{index}] may not be empty")
    return faults

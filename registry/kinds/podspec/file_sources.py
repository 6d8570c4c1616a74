"""The volume sources whose files the kubelet writes: from ConfigMaps, Secrets, the pod itself and tokens."""

from ...meta.field import Errors, FieldError, Path, forbidden, invalid, required
from ...meta.objects import Object
from ...meta.rules import each
from .downward import FIELDS_FOR_FILES, validate_field_ref, validate_resource_ref
from .fields import Rule, require
from .file_paths import unreserved


def _validate_mode(holder: Object, path: Path, name: str) -> list[FieldError]:
    if 0 <= holder.get(name, 0) <= 0o777:
        return []
    return [invalid(path / name, holder[name], "must be a number between 0 and 0777 (octal), both inclusive")]


def _validate_file_path(item: Object, path: Path) -> list[FieldError]:
    return unreserved(item["path"], path / "path") if item["path"] else [required(path / "path")]


def _validate_keyed_file(item: Object, path: Path) -> list[FieldError]:
    return require(item, path, "key") + _validate_file_path(item, path) + _validate_mode(item, path, "mode")


def _validate_downward_file(item: Object, path: Path) -> Errors:
    yield from _validate_file_path(item, path)
    if "fieldRef" in item:
        yield from validate_field_ref(item["fieldRef"], path / "fieldRef", FIELDS_FOR_FILES)
        if "resourceFieldRef" in item:
            yield invalid(path, "resource", "fieldRef and resourceFieldRef can not be specified simultaneously")
    elif "resourceFieldRef" in item:
        yield from validate_resource_ref(item["resourceFieldRef"], path / "resourceFieldRef", in_file=True)
    else:
        yield required(path, "one of fieldRef and resourceFieldRef is required")
    yield from _validate_mode(item, path, "mode")


def _keyed_source(name_field: str) -> Rule:
    def validate(source: Object, path: Path) -> Errors:
        yield from require(source, path, name_field)
        yield from _validate_mode(source, path, "defaultMode")
        yield from each(source.get("items"), path / "items", _validate_keyed_file)

    return validate


def _validate_downward_source(source: Object, path: Path) -> Errors:
    yield from _validate_mode(source, path, "defaultMode")
    for item in source.get("items", ()):
        yield from _validate_downward_file(item, path)


def _validate_projected(projected: Object, path: Path) -> Errors:
    yield from _validate_mode(projected, path, "defaultMode")
    taken: set[str] = set()

    def take(file: str, blamed: str) -> list[FieldError]:
        clash = file and file in taken
        taken.add(file)
        return [invalid(path, blamed, "conflicting duplicate paths")] if clash else []

    for index, source in enumerate(projected.get("sources") or ()):
        at = (path / "sources")[index]
        for kind in ("secret", "configMap"):
            if (keyed := source.get(kind)) is not None:
                yield from require(keyed, at / kind, "name")
                for position, item in enumerate(keyed.get("items", ())):
                    yield from _validate_keyed_file(item, (at / kind / "items")[position])
                    yield from take(item["path"], keyed.get("name", ""))
        for item in source.get("downwardAPI", {}).get("items", ()):
            yield from _validate_downward_file(item, at / "downwardAPI")
            yield from take(item["path"], item["path"])
        if token := source.get("serviceAccountToken"):
            yield from _validate_lifetime(token["expirationSeconds"], at / "serviceAccountToken" / "expirationSeconds")
            yield from _validate_file_path(token, path)
        if len(source) > 1:
            yield forbidden(at, "may not specify more than 1 volume type per source")


def _validate_lifetime(seconds: int, path: Path) -> Errors:
    if seconds < 600:
        yield invalid(path, seconds, "may not specify a duration less than 10 minutes")
    elif seconds > 2**32:
        yield invalid(path, seconds, "may not specify a duration larger than 2^32 seconds")


FILE_SOURCES: dict[str, Rule] = {
    "configMap": _keyed_source("name"),
    "downwardAPI": _validate_downward_source,
    "projected": _validate_projected,
    "secret": _keyed_source("secretName"),
}

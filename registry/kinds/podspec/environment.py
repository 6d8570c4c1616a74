"""A container's environment variables."""

from functools import partial

from ...helpers.containers import containers_with_paths
from ...meta import names
from ...meta.field import Errors, FieldError, Path, invalid, not_found, required
from ...meta.objects import Object, dig
from ...meta.rules import formatted, formatted_if_set, present_and_formatted, remembered
from ...versions.features import Features
from .downward import FIELDS_FOR_VARIABLES, validate_field_ref, validate_resource_ref
from .fields import Rule, validate_fields
from .file_paths import no_backsteps

_ONLY_ONE = "may not have more than one field specified at a time"


def _validate_key_ref(reference: Object, path: Path) -> Errors:
    yield from formatted(reference.get("name", ""), path / "name", names.dns_subdomain)
    yield from present_and_formatted(reference["key"], path / "key", names.config_key)


def _validate_file_ref(reference: Object, path: Path) -> Errors:
    yield from present_and_formatted(reference["key"], path / "key", names.env_var_name)
    yield from present_and_formatted(reference["volumeName"], path / "volumeName", names.dns_label)
    yield from no_backsteps(reference["path"], path / "path") if reference["path"] else [required(path / "path")]


def _validate_whole_ref(reference: Object, path: Path) -> list[FieldError]:
    if not (name := reference.get("name")):
        return [required(path / "name")]
    return [invalid(path / "name", name, fault) for fault in names.dns_subdomain(names.as_prefix(name))]


_VALUE_SOURCES: dict[str, Rule] = {
    "fieldRef": partial(validate_field_ref, supported=FIELDS_FOR_VARIABLES),
    "resourceFieldRef": validate_resource_ref,
    "configMapKeyRef": _validate_key_ref,
    "secretKeyRef": _validate_key_ref,
    "fileKeyRef": _validate_file_ref,
}
_WHOLE_SOURCES: dict[str, Rule] = {"configMapRef": _validate_whole_ref, "secretRef": _validate_whole_ref}


@remembered
def validate_env(variables: list[Object], path: Path, features: Features) -> Errors:
    for index, variable in enumerate(variables):
        if not ((name := variable["name"]).isascii() and name.isidentifier()):
            yield from present_and_formatted(name, path[index] / "name", names.env_var_name)
        if (source := variable.get("valueFrom")) is None:
            continue
        at = path[index] / "valueFrom"
        yield from validate_fields(source, at, _VALUE_SOURCES)
        if not source:
            *others, last = (f"`{name}`" for name in _VALUE_SOURCES if name != "fileKeyRef" or features.on("EnvFiles"))
            yield invalid(at, "", f"must specify one of: {', '.join(others)} or {last}")
        elif variable.get("value"):
            yield invalid(at, "", "may not be specified when `value` is not empty")
        elif len(source) > 1:
            yield invalid(at, "", _ONLY_ONE)


def validate_env_from(sources: list[Object], path: Path) -> Errors:
    for index, source in enumerate(sources):
        yield from formatted_if_set(source.get("prefix"), path[index] / "prefix", names.env_var_name)
        yield from validate_fields(source, path[index], _WHOLE_SOURCES)
        if (count := len(source.keys() & _WHOLE_SOURCES)) != 1:
            yield invalid(path, "", _ONLY_ONE if count else "must specify one of: `configMapRef` or `secretRef`")


def validate_env_file_volumes(spec: Object, path: Path) -> Errors:
    """A file of variables is read from an emptyDir."""
    for container, at in containers_with_paths(spec, path):
        for index, variable in enumerate(container.get("env", ())):
            if (name := dig(variable, "valueFrom", "fileKeyRef", "volumeName")) is None:
                continue
            volume = {volume["name"]: volume for volume in spec.get("volumes", ())}.get(name)
            place = (at / "env")[index] / "valueFrom" / "fileKeyRef" / "volumeName"
            if volume is None:
                yield not_found(place, name)
            elif "emptyDir" not in volume:
                yield invalid(place, name, "referenced volume must be of type emptyDir")

"""Seccomp and AppArmor profiles: the fields, and the annotations that came before them."""

from collections.abc import Iterator, Mapping

from ...gocompat.text import quote
from ...helpers.containers import all_containers, containers_with_paths, is_windows
from ...meta.field import Errors, FieldError, Path, forbidden, invalid, required
from ...meta.objects import Object, dig
from ...meta.rules import at_most_bytes, present, present_and_one_of
from ...schema.go_structs import go_struct
from .file_paths import descending

SECCOMP_FOR_POD = "seccomp.security.alpha.kubernetes.io/pod"
SECCOMP_PREFIX = "container.seccomp.security.alpha.kubernetes.io/"
APP_ARMOR_PREFIX = "container.apparmor.security.beta.kubernetes.io/"

_TYPES = ("Localhost", "RuntimeDefault", "Unconfined")
_APP_ARMOR_TYPES = {"runtime/default": "RuntimeDefault", "unconfined": "Unconfined"}
_SECCOMP_TYPES = _APP_ARMOR_TYPES | {"docker/default": "RuntimeDefault"}
_LOCAL = "localhost/"


def validate_seccomp(profile: Object, path: Path) -> Errors:
    file, at = profile.get("localhostProfile"), path / "localhostProfile"
    yield from present_and_one_of(profile["type"], path / "type", _TYPES, "type is required when seccompProfile is set")
    if profile["type"] == "Localhost":
        yield from (
            [required(at, "must be set when seccomp type is Localhost")] if file is None else descending(file, at)
        )
    elif file is not None:
        yield invalid(
            at, go_struct("core.v1.SeccompProfile", profile), "can only be set when seccomp type is Localhost"
        )


def validate_app_armor(profile: Object, path: Path) -> Errors:
    name, at = profile.get("localhostProfile"), path / "localhostProfile"
    yield from present_and_one_of(
        profile["type"], path / "type", _TYPES, "type is required when appArmorProfile is set"
    )
    if profile["type"] == "Localhost":
        yield from present(name, at, "must be set when AppArmor type is Localhost")
        if name and name != name.strip():
            yield invalid(at, name, "must not be padded with whitespace")
        yield from at_most_bytes(name, at, 4095)
    elif name is not None and profile["type"] in _TYPES:
        yield invalid(at, name, "can only be set when AppArmor type is Localhost")


def _profile_of(annotation: str, types: Mapping[str, str]) -> Object | None:
    if annotation.startswith(_LOCAL):
        return {"type": "Localhost", "localhostProfile": annotation.removeprefix(_LOCAL)}
    return {"type": types[annotation]} if annotation in types else None


def validate_profile_annotations(annotations: dict[str, str], spec: Object, path: Path) -> Errors:
    seccomp = [key for key in annotations if key.startswith(SECCOMP_PREFIX)]
    for key in [SECCOMP_FOR_POD, *seccomp] if SECCOMP_FOR_POD in annotations else seccomp:
        if profile := _profile_of(annotations[key], _SECCOMP_TYPES):
            yield from descending(profile.get("localhostProfile", ""), path / key)
        else:
            yield invalid(path / key, annotations[key], "must be a valid seccomp profile")
    containers = {container["name"] for container in all_containers(spec)}
    for key, value in annotations.items():
        if key.startswith(APP_ARMOR_PREFIX):
            if (name := key.removeprefix(APP_ARMOR_PREFIX)) not in containers:
                yield invalid(path[key], name, "container not found")
            if value and not _profile_of(value, _APP_ARMOR_TYPES):
                yield invalid(path[key], value, f"invalid AppArmor profile name: {quote(value)}")


def validate_profiles_agree(annotations: dict[str, str], spec: Object, path: Path) -> Errors:
    """Where both an annotation and a field are set. `path` is that of the pod spec."""
    containers = list(containers_with_paths(spec, path))
    keyed = [(SECCOMP_PREFIX + container["name"], container, at) for container, at in containers]
    for key, holder, at in (SECCOMP_FOR_POD, spec, path), *keyed:
        if key in annotations and (profile := dig(holder, "securityContext", "seccompProfile")):
            stated = _profile_of(annotations[key], _SECCOMP_TYPES)
            yield from _disagreement("seccomp", stated, profile, at / "securityContext" / "seccompProfile")
    for container, at in () if is_windows(spec) else containers:
        key, profile = APP_ARMOR_PREFIX + container["name"], _app_armor_field(container) or _app_armor_field(spec)
        if profile and key in annotations:
            stated = _profile_of(annotations[key], _APP_ARMOR_TYPES)
            yield from _disagreement("apparmor", stated, profile, at / "securityContext" / "appArmorProfile")


def _disagreement(label: str, stated: Object | None, profile: Object, path: Path) -> list[FieldError]:
    if profile["type"] not in _TYPES:
        return []
    if stated is None or stated["type"] != profile["type"]:
        return [forbidden(path / "type", f"{label} type in annotation and field must match")]
    if profile["type"] == "Localhost" and stated != profile:
        return [forbidden(path / "localhostProfile", f"{label} profile in annotation and field must match")]
    return []


def _app_armor_field(holder: Object) -> Object | None:
    profile: Object | None = dig(holder, "securityContext", "appArmorProfile")
    return profile


def _outdated_app_armor(container: Object, spec: Object, annotations: dict[str, str]) -> bool:
    """Whether only an annotation says which profile the container has."""
    annotation = annotations.get(APP_ARMOR_PREFIX + container["name"])
    if annotation is None or _app_armor_field(container):
        return False
    return not _app_armor_field(spec) or _app_armor_field(spec) != _profile_of(annotation, _APP_ARMOR_TYPES)


def app_armor_warnings(container: Object, spec: Object, annotations: dict[str, str], path: Path) -> Iterator[str]:
    if _outdated_app_armor(container, spec, annotations):
        at = path[APP_ARMOR_PREFIX + container["name"]]
        yield f'{at}: deprecated since v1.30; use the "appArmorProfile" field instead'


def copy_app_armor_to_field(container: Object, spec: Object, annotations: dict[str, str]) -> None:
    if _outdated_app_armor(container, spec, annotations):
        profile = _profile_of(annotations[APP_ARMOR_PREFIX + container["name"]], _APP_ARMOR_TYPES)
        if profile and not any(validate_app_armor(profile, Path())):
            container.setdefault("securityContext", {})["appArmorProfile"] = profile


def copy_app_armor_to_annotation(container: Object, pod: Object) -> None:
    """For kubelets that know only the annotation."""
    profile = _app_armor_field(container) or _app_armor_field(pod["spec"]) or {}
    words = {"Unconfined": "unconfined", "RuntimeDefault": "runtime/default"}
    if "localhostProfile" in profile:
        words["Localhost"] = f"localhost/{profile['localhostProfile']}"
    if word := words.get(profile.get("type", "")):
        pod["metadata"].setdefault("annotations", {}).setdefault(APP_ARMOR_PREFIX + container["name"], word)


def seccomp_warnings(holder: Object, key: str, annotations: dict[str, str], path: Path) -> Iterator[str]:
    if key in annotations and not dig(holder, "securityContext", "seccompProfile"):
        yield f'{path[key]}: non-functional in v1.27+; use the "seccompProfile" field instead'

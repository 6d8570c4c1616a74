"""The names of resources, such as `cpu` or `example.com/gpu`, and the amounts that each may have."""

from ..meta import names
from ..meta.field import FieldError, Path, invalid
from ..meta.quantity import Quantity
from ..meta.rules import NON_NEGATIVE, formatted

CONTAINER_RESOURCES = frozenset(("cpu", "memory", "ephemeral-storage"))
_COUNTED = frozenset(
    (
        *("pods", "resourcequotas", "services", "replicationcontrollers", "secrets", "configmaps"),
        *("persistentvolumeclaims", "services.nodeports", "services.loadbalancers"),
    )
)
_IN_QUOTAS = _COUNTED.union(
    (prefix + name for prefix in ("", "requests.", "limits.") for name in CONTAINER_RESOURCES), ["requests.storage"]
)


def is_huge_pages(name: str) -> bool:
    return name.startswith("hugepages-")


def is_native(name: str) -> bool:
    return "/" not in name or "kubernetes.io/" in name


def is_extended_resource(name: str) -> bool:
    return not (is_native(name) or name.startswith("requests.") or names.qualified_name(f"requests.{name}"))


def is_quota_resource(name: str) -> bool:
    """Whether it is a standard name in a ResourceQuota."""
    return name in _IN_QUOTAS or is_huge_pages(name.removeprefix("requests."))


def may_overcommit(name: str) -> bool:
    return name in CONTAINER_RESOURCES or (is_native(name) and not is_huge_pages(name))


def validate_resource_name(name: str, path: Path) -> list[FieldError]:
    errors = formatted(name, path, names.qualified_name)
    if errors or "/" in name or name == "storage" or is_quota_resource(name):
        return errors
    return [invalid(path, name, "must be a standard resource type or fully qualified")]


def validate_container_resource_name(name: str, path: Path) -> list[FieldError]:
    if name in CONTAINER_RESOURCES:
        return []
    errors = validate_resource_name(name, path)
    if "/" not in name and not is_huge_pages(name):
        errors.append(invalid(path, name, "must be a standard resource for containers"))
    elif not is_native(name) and not is_extended_resource(name):
        errors.append(invalid(path, name, "doesn't follow extended resource name standard"))
    return errors


def validate_resource_amount(name: str, text: str, path: Path) -> list[FieldError]:
    amount = Quantity.parse(text)
    errors = [invalid(path, text, NON_NEGATIVE)] if amount.nanos < 0 else []
    if name not in CONTAINER_RESOURCES and not amount.is_whole and (name in _COUNTED or is_extended_resource(name)):
        errors.append(invalid(path, text, "must be an integer"))
    return errors

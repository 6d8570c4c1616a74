"""ResourceQuota. What a quota counts and refuses is in `helpers/quota`."""

from collections.abc import Collection, Iterator
from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...helpers.resource_names import is_quota_resource, validate_resource_amount, validate_resource_name
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...meta.rules import IMMUTABLE, present
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import StatusStrategy, Strategy
from ...schema.go_structs import go_struct
from ..podspec.defaults import round_amounts

_SCOPES, _EXPRESSIONS = Path("spec", "scopes"), Path("spec", "scopeSelector", "matchExpressions")
_OF_PODS = {"pods", *(side + name for side in ("", "requests.", "limits.") for name in ("cpu", "memory"))}
# The standard resources that each scope can limit.
_SCOPE_RESOURCES = {
    **dict.fromkeys(("Terminating", "NotTerminating", "NotBestEffort", "CrossNamespacePodAffinity"), _OF_PODS),
    "BestEffort": {"pods"},
    "PriorityClass": _OF_PODS,
    "VolumeAttributesClass": {"persistentvolumeclaims", "requests.storage"},
}
_WITHOUT_VALUES = _SCOPE_RESOURCES.keys() - {"PriorityClass", "VolumeAttributesClass"}
_ONLY_EXISTS = (
    "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating, "
    "ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or ResourceQuotaScopeCrossNamespacePodAffinity"
)
_MISAPPLIED = "unsupported scope applied to resource"


class QuotaStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    returns_deleted_object = True
    columns = (NAME, Column("Request"), Column("Limit"), AGE)

    def default(self, obj: Object) -> None:
        for amounts in (obj["spec"].get("hard"), *obj["status"].values()):
            round_amounts(amounts)

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from _validate_amounts(spec.get("hard", {}), Path("spec", "hard"))
        limited = set(filter(is_quota_resource, spec.get("hard", ())))
        scopes = spec.get("scopes")
        for scope in scopes or ():
            if scope not in _SCOPE_RESOURCES:
                yield invalid(_SCOPES, scopes, "unsupported scope")
            yield from (invalid(_SCOPES, scopes, _MISAPPLIED) for _ in _out_of_scope(limited, scope))
        yield from _validate_no_opposites(scopes or (), _SCOPES, scopes)
        if "scopeSelector" in spec:
            yield from _validate_selector(spec, limited)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate(obj)
        scopes = obj["spec"].get("scopes")
        if set(scopes or ()) != set(old["spec"].get("scopes", ())):
            yield invalid(_SCOPES, scopes, IMMUTABLE)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        hard = obj["spec"].get("hard", {})
        for name in ("cpu", "memory", "storage", "ephemeral-storage") if self.features.since("1.35") else ():
            request, limit = f"requests.{name}", f"limits.{name}"
            if request not in hard and name in ("cpu", "memory"):
                request = name
            if request in hard and limit in hard and Quantity.parse(hard[request]) > Quantity.parse(hard[limit]):
                yield f"ResourceQuota {request} ({hard[request]}) should be less than {limit} ({hard[limit]})"

    def cells(self, obj: Object, now: float) -> list[Any]:
        requests, limits, used = list[str](), list[str](), obj["status"].get("used", {})
        for name, hard in obj["status"].get("hard", {}).items():
            (limits if name.startswith("limits.") else requests).append(f"{name}: {used.get(name, 0)}/{hard}")
        return [obj["metadata"]["name"], ", ".join(requests), ", ".join(limits), age(obj, now)]


class QuotaStatusStrategy(StatusStrategy):
    def validate_status(self, obj: Object, old: Object) -> Errors:
        for field, amounts in obj["status"].items():
            yield from _validate_amounts(amounts, Path("status", field))


def _validate_amounts(amounts: dict[str, str], path: Path) -> Errors:
    for name, amount in amounts.items():
        yield from validate_resource_name(name, path[name])
        if "/" not in name and not is_quota_resource(name):
            yield invalid(path[name], name, "must be a standard resource for quota")
        yield from validate_resource_amount(name, amount, path[name])


def _out_of_scope(limited: set[str], scope: str) -> set[str]:
    return limited - _SCOPE_RESOURCES.get(scope, limited)


def _validate_no_opposites(scopes: Collection[str], path: Path, shown: object) -> Errors:
    for scope in ("BestEffort", "Terminating"):
        if scope in scopes and f"Not{scope}" in scopes:
            yield invalid(path, shown, "conflicting scopes")


def _validate_selector(spec: Object, limited: set[str]) -> Errors:
    terms = spec["scopeSelector"].get("matchExpressions", ())
    shown = go_struct("core.v1.ScopeSelector", spec["scopeSelector"])
    for term in terms:
        scope, operator, values = term["scopeName"], term["operator"], term.get("values")
        if scope not in _SCOPE_RESOURCES:
            yield invalid(_EXPRESSIONS / "scopeName", scope, "unsupported scope")
        yield from (invalid(_EXPRESSIONS, shown, _MISAPPLIED) for _ in _out_of_scope(limited, scope))
        if scope in _WITHOUT_VALUES and operator != "Exists":
            yield invalid(_EXPRESSIONS / "operator", operator, _ONLY_EXISTS)
        if operator in ("In", "NotIn"):
            why = "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector"
            yield from present(values, _EXPRESSIONS / "values", why)
        elif operator not in ("Exists", "DoesNotExist"):
            yield invalid(_EXPRESSIONS / "operator", operator, "not a valid selector operator")
        elif values:
            why = "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector"
            yield invalid(_EXPRESSIONS / "values", values, why)
    yield from _validate_no_opposites([term["scopeName"] for term in terms], _EXPRESSIONS, spec.get("scopes"))


ENDPOINTS = {"": QuotaStrategy, "status": QuotaStatusStrategy}

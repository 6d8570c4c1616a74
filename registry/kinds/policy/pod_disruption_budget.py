"""PodDisruptionBudget."""

from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...meta.field import Errors, Path, invalid
from ...meta.metadata import validate_conditions, validate_label_selector
from ...meta.objects import Object
from ...meta.rules import chosen, one_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy
from ...schema.go_structs import go_struct
from ..apps.counts import STATUS, validate_amount, validate_at_most_all, validate_counts

SPEC = Path("spec")

_AMOUNTS = ("minAvailable", "maxUnavailable")
_POLICY = "unhealthyPodEvictionPolicy"
# With this key v1 spells what an empty selector meant in v1beta1. Anywhere else it is dropped.
_BETA_MARK = "pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match"
_MATCH_NONE = {"matchExpressions": [{"key": _BETA_MARK, "operator": "Exists"}]}


class BudgetStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    generation_follows = ("spec",)
    allow_unconditional_update = False
    columns = (NAME, Column("Min Available"), Column("Max Unavailable"), Column("Allowed Disruptions", "integer"), AGE)

    def default(self, obj: Object) -> None:
        selector = obj["spec"].get("selector")
        if selector and selector != _MATCH_NONE and (terms := selector.get("matchExpressions")):
            selector["matchExpressions"] = [term for term in terms if term["key"] != _BETA_MARK]

    def validate_create(self, obj: Object) -> Errors:
        """Metadata gets only the store's checks, so a budget's name need not be a DNS name."""
        spec = obj["spec"]
        if len(amounts := chosen(spec, _AMOUNTS)) > 1:
            yield invalid(
                SPEC,
                go_struct("policy.v1.PodDisruptionBudgetSpec", spec),
                "minAvailable and maxUnavailable cannot be both set",
            )
        for name in amounts:
            yield from validate_amount(spec[name], SPEC / name)
            yield from validate_at_most_all(spec[name], SPEC / name)
        yield from validate_label_selector(spec.get("selector"), SPEC / "selector")
        yield from one_of(spec.get(_POLICY), SPEC / _POLICY, ("AlwaysAllow", "IfHealthyBudget"))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        return self.validate_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        amounts = (str(obj["spec"].get(name, "N/A")) for name in _AMOUNTS)
        return [obj["metadata"]["name"], *amounts, obj["status"]["disruptionsAllowed"], age(obj, now)]


class BudgetStatusStrategy(Strategy):
    reset_fields = FieldSet.of("spec")
    allow_unconditional_update = False

    def validate_update(self, obj: Object, old: Object) -> Errors:
        counts = ("disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods")
        yield from validate_conditions(obj["status"].get("conditions"), STATUS / "conditions")
        yield from validate_counts(obj["status"], STATUS, *counts)


ENDPOINTS = {"": BudgetStrategy, "status": BudgetStatusStrategy}

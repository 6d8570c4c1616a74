"""A constraint: which objects its template's policy judges, with which parameters."""

from ...gocompat.text import aggregate, plain, quote
from ...meta import names
from ...meta.field import Path
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object, clone, dig, split_api_version
from ...schema.structural.checking import check_value
from ...schema.structural.defaulting import fill_defaults
from ...schema.structural.pruning import Pruner
from ..errors import RuleError, SchemaError
from ..match import Match
from ..mutable import Mutable, metadata_text
from .actions import Actions
from .cel_policy import CelPolicy
from .definition import VERSIONS
from .rego_policy import RegoPolicy
from .review import Review, Violation
from .template import Template

Policy = CelPolicy | RegoPolicy


class Constraint:
    """Raises RuleError."""

    def __init__(self, obj: Object, template: Template, policy: Policy) -> None:
        self.template = template
        self.policy = policy
        self.name = metadata_text(obj, "name")
        self.obj = clone({field: value for field, value in obj.items() if field != "status"})
        fill_defaults(self.obj, template.schema)
        spec = self.obj.get("spec") or {}
        self.actions = Actions.parse(spec, "spec")
        self.match = Match.parse(spec.get("match") or {}, "spec.match")
        self._check_selectors()

    def applies_at(self, point: str) -> bool:
        return self.actions.action != "scoped" or bool(self.actions.scoped_at(point))

    def matches(self, review: Review) -> bool:
        """Raises RuleError if that cannot be told."""
        return any(map(self._matches, review.subjects))

    def violation(self, message: str, point: str) -> Violation:
        return Violation(self.actions.action, message, self.name, self.actions.scoped_at(point))

    def _matches(self, subject: Mutable) -> bool:
        if subject.namespace_is_known or not self.match.namespace_selector:
            return self.match.holds(subject)
        if not self.match.model_copy(update={"namespace_selector": None}).holds(subject):
            return False
        raise RuleError(
            f"unable to match constraints: error matching the requested object: {metadata_text(subject.obj, 'name')} "
            ":failed to run Match criteria: namespace selector for namespace-scoped object but missing Namespace"
        )

    def _check_selectors(self) -> None:
        for field in ("labelSelector", "namespaceSelector"):
            selector = dig(self.obj, "spec", "match", field)
            if faults := [str(fault) for fault in validate_label_selector(selector, Path("spec", "labelSelector"))]:
                raise RuleError(f"invalid Constraint: {aggregate(faults)}")


def check_file(obj: Object, template: Template) -> None:
    """What an API server would have seen to, for a constraint that has met none."""
    name, version = metadata_text(obj, "name"), split_api_version(obj["apiVersion"])[1]
    if not name:
        raise RuleError("invalid Constraint: missing metadata.name")
    if obj["kind"] != template.kind:
        raise RuleError(f"missing ConstraintTemplate: template {quote(obj['kind'].lower())} not found")
    if faults := names.dns_subdomain(name):
        raise RuleError(f"invalid Constraint: invalid name: {quote(faults[0])}")
    if version not in VERSIONS:
        raise RuleError(f"invalid Constraint: unsupported version {quote(version)} for Constraint {quote(name)}")
    if faults := [str(fault) for fault in check_value(obj, template.schema, Path(), None)]:
        raise SchemaError(f"schema validation failed: {aggregate(faults)}")
    pruner = Pruner(lenient=True)
    pruner.prune_resource(clone(obj), template.schema)
    if pruner.unknown:
        raise RuleError(f"invalid Constraint: unknown fields: {plain(sorted(pruner.unknown))}")

"""A ConstraintTemplate: a kind of constraint, the schema of its parameters, and a policy in CEL or Rego."""

from dataclasses import dataclass
from typing import Any

import pydantic

from ...catalog.catalog import Catalog
from ...crds.compiled_schema import compile_schema
from ...gocompat.text import quote
from ...meta.objects import Object
from ...schema.structural.structure import Schema
from ..errors import RuleError
from ..model import Model
from ..mutable import labels_in, metadata_text
from ..rego.engine import Engine
from . import cel_policy, rego_policy
from .cel_policy import CelPolicy, FailurePolicy
from .definition import constraint_definition, constraint_schema, definition_faults
from .rego_policy import RegoPolicy

TARGET = "admission.k8s.gatekeeper.sh"


class Code(Model):
    engine: str
    source: Any


class Target(Model):
    target: str = ""
    rego: str = ""
    libs: list[str] = []
    code: list[Code] = []
    operations: list[str] = []

    @property
    def sources(self) -> dict[str, Any]:
        """By engine."""
        short_form = {rego_policy.ENGINE: {"rego": self.rego, "libs": self.libs}} if self.rego else {}
        return {code.engine: code.source for code in self.code} | short_form


class Names(Model):
    kind: str = ""
    short_names: list[str] = []


class Validation(Model):
    legacy_schema: bool | None = None
    parameters: dict[str, Any] | None = pydantic.Field(default=None, alias="openAPIV3Schema")


class CrdSpec(Model):
    names: Names = pydantic.Field(default_factory=Names)
    validation: Validation = pydantic.Field(default_factory=Validation)


class Crd(Model):
    spec: CrdSpec = pydantic.Field(default_factory=CrdSpec)


class TemplateSpec(Model):
    crd: Crd = pydantic.Field(default_factory=Crd)
    targets: list[Target] | None = None


@dataclass(frozen=True)
class Languages:
    rego: Engine
    cel: bool = True
    cel_failure_policy: FailurePolicy = "Fail"


class Template:
    """Raises RuleError for what Gatekeeper's webhook refuses. That does not look at the policy."""

    def __init__(self, obj: Object, catalog: Catalog) -> None:
        spec = TemplateSpec.parse(obj.get("spec") or {}, "spec")
        names, validation = spec.crd.spec.names, spec.crd.spec.validation
        _check_name(metadata_text(obj, "name"), names.kind)
        self.kind = names.kind
        self.target = _only_target(spec.targets)
        legacy = not obj["apiVersion"].endswith("/v1") if validation.legacy_schema is None else validation.legacy_schema
        schema = constraint_schema(validation.parameters, legacy=legacy)
        self.definition = constraint_definition(names.kind, names.short_names, schema, labels_in(obj))
        if faults := definition_faults(self.definition, catalog):
            raise _invalid(faults)
        self.schema: Schema = compile_schema(schema).root

    def reviews(self, operation: str) -> bool:
        return not self.target.operations or not {operation, "*"}.isdisjoint(self.target.operations)

    async def compile(self, languages: Languages) -> CelPolicy | RegoPolicy:
        """Where there are both, Gatekeeper runs only the CEL."""
        sources = self.target.sources
        if languages.cel and cel_policy.ENGINE in sources:
            return CelPolicy(sources[cel_policy.ENGINE], languages.cel_failure_policy)
        if rego_policy.ENGINE in sources:
            return await RegoPolicy.compile(sources[rego_policy.ENGINE], languages.rego)
        raise RuleError("no language driver is installed that handles this constraint template")


def _check_name(name: str, kind: str) -> None:
    if not kind:
        raise _invalid(f"ConstraintTemplate {quote(name)} does not specify CRD Kind")
    if name.lower() != kind.lower():
        why = f"is not equal to the lowercase of CRD's Kind: {quote(kind.lower())}"
        raise _invalid(f"the ConstraintTemplate's name {quote(name)} {why}")


def _only_target(targets: list[Target] | None) -> Target:
    if targets is None:
        raise _invalid('field "targets" not specified in ConstraintTemplate spec')
    if not targets:
        raise _invalid("no targets specified: ConstraintTemplate must specify one target")
    target, *others = targets
    if others:
        raise _invalid("multi-target templates are not currently supported")
    if target.target != TARGET:
        raise _invalid(f"target {quote(target.target)} not recognized, known targets [{TARGET}]")
    if "*" in target.operations and len(target.operations) > 1:
        raise RuleError("if '*' is present, must not specify other operations")
    return target


def _invalid(why: str) -> RuleError:
    return RuleError(f"invalid ConstraintTemplate: {why}")

"""Which objects a mutator, a template or a constraint is for: `applyTo` and `match`."""

from functools import cached_property
from itertools import product
from typing import Annotated, Literal

import pydantic

from ..meta.selectors import Selector, SelectorError
from .errors import MutationError
from .model import Model
from .mutable import OPERATIONS, Gvk, Mutable, fits, labels_in, metadata_text

Pattern = Annotated[str, pydantic.Field(pattern=r"^\*?[-:a-z0-9]*\*?$")]


class ApplyTo(Model):
    """Kinds named exactly: `*` is no wildcard here."""

    groups: list[str] = []
    versions: list[str] = []
    kinds: list[str] = []

    def lists(self, gvk: Gvk) -> bool:
        return gvk.kind in self.kinds and gvk.group in self.groups and gvk.version in self.versions


class MutationApplyTo(ApplyTo):
    operations: list[Literal["CREATE", "UPDATE", "*"]] = []

    @pydantic.model_validator(mode="after")
    def _check(self) -> "MutationApplyTo":
        if not (self.groups and self.versions and self.kinds):
            raise ValueError("all of group, version and kind must be specified")
        if len(set(self.operations)) < len(self.operations):
            raise ValueError("duplicate operation")
        if "*" in self.operations and len(self.operations) > 1:
            raise ValueError('wildcard "*" must not be combined with other operations')
        return self

    @cached_property
    def allowed(self) -> frozenset[str]:
        return OPERATIONS.intersection(self.operations) or OPERATIONS

    def covers(self, mutable: Mutable) -> bool:
        return self.lists(mutable.gvk) and mutable.operations <= self.allowed

    def bindings(self) -> set[tuple[str, ...]]:
        return set(product(self.groups, self.versions, self.kinds, self.allowed))


class Kinds(Model):
    api_groups: list[str] = []
    kinds: list[str] = []

    def lists(self, gvk: Gvk) -> bool:
        pairs = (self.api_groups, gvk.group), (self.kinds, gvk.kind)
        return all(not listed or "*" in listed or wanted in listed for listed, wanted in pairs)


class Expression(Model):
    key: str
    operator: str
    values: list[str] = []


class LabelSelector(Model):
    match_labels: dict[str, str] = {}
    match_expressions: list[Expression] = []

    @cached_property
    def selector(self) -> Selector:
        """A malformed one is accepted with its mutator, and fails each object that gets this far."""
        try:
            return Selector.of(self.model_dump(by_alias=True))
        except SelectorError as error:
            raise MutationError(f"failed to run Match criteria: {error}") from error


class Match(Model):
    kinds: list[Kinds] = []
    scope: str = ""
    namespaces: list[Pattern] = []
    excluded_namespaces: list[Pattern] = []
    label_selector: LabelSelector | None = None
    namespace_selector: LabelSelector | None = None
    name: Pattern = ""
    source: Literal["All", "Original", "Generated"] = "All"

    def lists(self, gvk: Gvk) -> bool:
        return not self.kinds or any(entry.lists(gvk) for entry in self.kinds)

    def holds(self, mutable: Mutable) -> bool:
        scope = mutable.scope
        return (
            self.lists(mutable.gvk)
            and self.scope != ("Cluster" if mutable.namespace else "Namespaced")
            and (scope is None or self._namespace_fits(metadata_text(scope, "name")))
            and (not self.label_selector or self.label_selector.selector.matches(labels_in(mutable.obj)))
            and self._name_fits(mutable)
            and self.source in ("All", mutable.source)
            and (not scope or not self.namespace_selector or _selects_namespace(self.namespace_selector, mutable))
        )

    def _namespace_fits(self, name: str) -> bool:
        included = not self.namespaces or any(fits(pattern, name) for pattern in self.namespaces)
        return included and not any(fits(pattern, name) for pattern in self.excluded_namespaces)

    def _name_fits(self, mutable: Mutable) -> bool:
        fields = ("name", "generateName") if self.name.endswith("*") else ("name",)
        return not self.name or any(fits(self.name, metadata_text(mutable.obj, field)) for field in fields)


def _selects_namespace(given: LabelSelector, mutable: Mutable) -> bool:
    selector, labels = given.selector, labels_in(mutable.scope)
    if mutable.namespace_is_known:
        return selector.matches(labels)
    by_name = [requirement for requirement in selector.requirements if requirement.key in labels]
    selected = all(requirement.holds(labels[requirement.key]) for requirement in by_name)
    if selected and len(by_name) < len(selector.requirements):
        name = metadata_text(mutable.scope, "name")
        raise MutationError(f"its namespaceSelector needs the labels of the Namespace {name}; add that to the files")
    return selected

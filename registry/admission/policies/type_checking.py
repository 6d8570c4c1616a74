"""A policy's expressions, checked against the kinds that it matches. That yields warnings, and refuses nothing."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product

from ...catalog.catalog import Catalog
from ...catalog.resource import Resource
from ...cel.errors import CompileError
from ...cel.program import Program
from ...cel.types import DYN, Type
from ...meta.objects import Object
from ..dynamic.environment import Environment
from .resource_types import type_of_resource

_MAX_KINDS = 10


def expression_warnings(spec: Object, catalog: Catalog) -> Iterator[Object]:
    scopes = {resource: _names(spec, resource, catalog) for resource in _matched(spec, catalog)}
    for index, validation in enumerate(spec.get("validations", ())):
        for field in filter(validation.get, ("expression", "messageExpression")):
            if warning := "\n".join(_complaints(validation[field], scopes)):
                yield {"fieldRef": f"spec.validations[{index}].{field}", "warning": warning}


def _matched(spec: Object, catalog: Catalog) -> list[Resource]:
    """A rule with a wildcard for its groups or versions is passed over, and so is a subresource."""
    found: set[Resource] = set()
    for rule in spec["matchConstraints"]["resourceRules"]:
        places = product(*(sorted(rule[field]) for field in ("apiGroups", "apiVersions", "resources")))
        found.update(islice(filter(None, (catalog.at(*place) for place in places)), _MAX_KINDS))
    return sorted(found, key=lambda resource: (resource.group, resource.version, resource.kind))


def _names(spec: Object, resource: Resource, catalog: Catalog) -> Mapping[str, Type]:
    typed = dict.fromkeys(("object", "oldObject"), type_of_resource(resource))
    if (kind := spec.get("paramKind")) and (params := catalog.of_kind(kind["apiVersion"], kind["kind"])):
        typed["params"] = type_of_resource(params)
    environment = Environment().for_variable()
    for variable in spec.get("variables", ()):
        result = DYN
        with suppress(CompileError):
            result = Program(variable["expression"], environment.names | typed).type
        environment = environment.with_variable(variable["name"], result)
    return environment.names | typed


def _complaints(text: str, scopes: Mapping[Resource, Mapping[str, Type]]) -> Iterator[str]:
    for resource, names in scopes.items():
        try:
            Program(text, names)
        except CompileError as error:
            issues = str(error).removeprefix("compilation failed: ")
            yield f"{resource.group}/{resource.version}, Kind={resource.kind}: {issues}\n"

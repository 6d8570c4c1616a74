"""Validation of the CEL in policies and in match conditions."""

import re
from collections.abc import Generator
from dataclasses import replace

from ...admission.dynamic.environment import Environment
from ...cel.errors import CompileError, PlanError
from ...cel.escaping import RESERVED
from ...cel.types import BOOL, DYN, NULL, STRING, Type
from ...gocompat.text import byte_length
from ...meta import names
from ...meta.field import Errors, FieldError, Path, duplicate, internal, invalid, required
from ...meta.objects import Object
from ...meta.rules import at_most_items, formatted, one_of, present_and_formatted
from ...versions.features import Features

_MAX_CONDITIONS, _MAX_ANNOTATIONS, _MAX_ANNOTATION_BYTES = 64, 20, 5 * 1024
_NOT_EMPTY = "must be non-empty if specified"


def validate_match_conditions(
    conditions: list[Object], path: Path, features: Features, *, params: bool = False
) -> Errors:
    yield from at_most_items(conditions, path, _MAX_CONDITIONS)
    seen = set()
    for index, condition in enumerate(conditions):
        text, name = condition["expression"], condition["name"]
        yield from validate_expression(text, path[index], Environment(params, written_in=features), BOOL)
        yield from present_and_formatted(name, path[index] / "name", names.qualified_name)
        if name and name in seen:
            yield duplicate(path[index] / "name", name)
        seen.add(name)


def validate_expression(text: str, holder: Path, environment: Environment, result: Type) -> Errors:
    if text.strip():
        yield from _compile(text.strip(), holder / "expression", environment, result)
    else:
        yield required(holder / "expression")


def validate_conditions_and_variables(
    spec: Object, path: Path, features: Features
) -> Generator[FieldError, None, Environment]:
    """Returns what the policy's other expressions may use."""
    environment = Environment(params="paramKind" in spec, written_in=features)
    yield from validate_match_conditions(
        spec.get("matchConditions") or [], path / "matchConditions", features, params=environment.params
    )
    for index, variable in enumerate(spec.get("variables") or ()):
        environment = environment.for_variable()
        kind = yield from _validate_variable(variable, (path / "variables")[index], environment)
        if variable["expression"].strip():
            environment = environment.with_variable(variable["name"], kind)
    return environment


def validate_expressions(policy_name: str, spec: Object, path: Path, features: Features) -> Errors:
    environment = yield from validate_conditions_and_variables(spec, path, features)
    validations, annotations = spec.get("validations") or [], spec.get("auditAnnotations") or []
    for name in () if validations or annotations else ("validations", "auditAnnotations"):
        yield required(path / name, "validations or auditAnnotations must contain at least one item")
    for index, validation in enumerate(validations):
        yield from _validate_validation(validation, (path / "validations")[index], environment)
    yield from _validate_annotations(policy_name, annotations, path / "auditAnnotations", environment)


def _compile(text: str, path: Path, environment: Environment, *results: Type) -> Generator[FieldError, None, Type]:
    """Returns the expression's type."""
    try:
        return environment.compile(text, *results).type
    except CompileError as error:
        yield internal(path, str(error)) if isinstance(error, PlanError) else invalid(path, text, str(error))
        return DYN


def _validate_variable(variable: Object, path: Path, environment: Environment) -> Generator[FieldError, None, Type]:
    name, text = variable["name"], variable["expression"]
    if not name.strip():
        yield required(path / "name", "name is not specified")
    elif names.c_identifier(name) or name in RESERVED:
        yield invalid(path / "name", name, "must be a valid CEL identifier")
    if text.strip():
        return (yield from _compile(text, path / "expression", environment))
    yield required(path / "expression", "expression is not specified")
    return DYN


def _validate_validation(validation: Object, path: Path, environment: Environment) -> Errors:
    if validation["expression"].strip():
        yield from _compile(validation["expression"], path / "expression", environment, BOOL)
    else:
        yield required(path / "expression", "expression is not specified")
    message, explanation = validation.get("message", ""), validation.get("messageExpression", "")
    if explanation.isspace():
        yield invalid(path / "messageExpression", explanation, _NOT_EMPTY)
    elif explanation:
        yield from _compile(explanation, path / "messageExpression", replace(environment, authorizer=False), STRING)
    if message.isspace():
        yield invalid(path / "message", message, _NOT_EMPTY)
    elif re.search("[\n\r]", message.strip()):
        yield invalid(path / "message", message, "must not contain line breaks")
    yield from one_of(validation.get("reason"), path / "reason", ("Forbidden", "Invalid", "RequestEntityTooLarge"))


def _validate_annotations(policy_name: str, annotations: list[Object], path: Path, environment: Environment) -> Errors:
    if len(annotations) > _MAX_ANNOTATIONS:
        shown = [{"Key": entry["key"], "ValueExpression": entry["valueExpression"]} for entry in annotations]
        yield invalid(path, shown, f"must not have more than {_MAX_ANNOTATIONS} auditAnnotations")
    seen = set()
    for index, annotation in enumerate(annotations):
        key, text, at = annotation["key"], annotation["valueExpression"].strip(), path[index]
        if policy_name:
            yield from formatted(f"{policy_name}/{key}", at / "key", names.qualified_name)
        else:
            yield invalid(at / "key", key, "requires metadata.name be non-empty")
        if not text:
            yield required(at / "valueExpression", "valueExpression is not specified")
        elif byte_length(text) > _MAX_ANNOTATION_BYTES:
            yield required(at / "valueExpression", f"must not exceed {_MAX_ANNOTATION_BYTES} bytes in length")
        else:
            yield from _compile(text, at / "valueExpression", environment, STRING, NULL)
        if key in seen:
            yield duplicate(at / "key", key)
        seen.add(key)

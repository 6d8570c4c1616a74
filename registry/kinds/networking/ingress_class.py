"""IngressClass."""

from typing import Any

from ...meta import names, rules
from ...meta.field import Errors, Path, forbidden, required
from ...meta.objects import Object, annotations_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy, set_defaults
from .common import validate_typed_reference

_CONTROLLER, _PARAMETERS = Path("spec", "controller"), Path("spec", "parameters")
_DEFAULT_MARK = "ingressclass.kubernetes.io/is-default-class"
_MAX_CONTROLLER_BYTES = 250


class IngressClassStrategy(Strategy):
    generation_follows = ("spec",)
    columns = (NAME, Column("Controller"), Column("Parameters"), AGE)

    def default(self, obj: Object) -> None:
        if "parameters" in obj["spec"]:
            set_defaults(obj["spec"]["parameters"], scope="Cluster")

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from rules.at_most_bytes(spec.get("controller"), _CONTROLLER, _MAX_CONTROLLER_BYTES)
        yield from rules.domain_prefixed_path(spec.get("controller", ""), _CONTROLLER)
        if "parameters" in spec:
            yield from _validate_parameters(spec["parameters"])

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from rules.immutable(obj["spec"].get("controller", ""), old["spec"]["controller"], _CONTROLLER)
        yield from self.validate_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        is_default = annotations_of(obj).get(_DEFAULT_MARK) == "true" and self.features.since("1.36")
        name = obj["metadata"]["name"] + (" (default)" if is_default else "")
        return [name, spec["controller"], _show_parameters(spec.get("parameters")), age(obj, now)]


def _validate_parameters(parameters: Object) -> Errors:
    yield from validate_typed_reference(parameters, _PARAMETERS)
    scope, namespace, path = parameters["scope"], parameters.get("namespace"), _PARAMETERS / "namespace"
    yield from rules.one_of(scope, _PARAMETERS / "scope", ("Cluster", "Namespace"))
    if scope == "Namespace" and namespace is None:
        yield required(path, "`parameters.scope` is set to 'Namespace'")
    elif scope == "Namespace":
        yield from rules.formatted(parameters["namespace"], path, names.dns_label)
    elif scope == "Cluster" and namespace is not None:
        yield forbidden(path, "`parameters.scope` is set to 'Cluster'")


def _show_parameters(parameters: Object | None) -> str:
    if parameters is None:
        return "<none>"
    group = f".{parameters['apiGroup']}" if "apiGroup" in parameters else ""
    return f"{parameters['kind']}{group}/{parameters['name']}"


ENDPOINTS = {"": IngressClassStrategy}

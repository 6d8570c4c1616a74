"""Ingress."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...meta import names, rules
from ...meta.addresses import legacy_ip, parse_ip
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object, annotations_of, dig
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import StatusStrategy, Strategy
from . import common

_SPEC = Path("spec")
_CLASS_ANNOTATION = "kubernetes.io/ingress.class"
_NOT_IN_PATHS = ("//", "/./", "/../", "%2f", "%2F")
_NOT_AT_PATH_ENDS = ("/..", "/.")


class IngressStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    generation_follows = ("spec",)
    columns = (NAME, *map(Column, ("Class", "Hosts", "Address", "Ports")), AGE)

    def validate_create(self, obj: Object) -> Errors:
        yield from super().validate_create(obj)
        older, chosen = annotations_of(obj).get(_CLASS_ANNOTATION), obj["spec"].get("ingressClassName")
        if None not in (older, chosen) and older != chosen:
            why = "must match `ingressClassName` when both are specified"
            yield invalid(Path("annotations", _CLASS_ANNOTATION), older, why)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate_metadata(obj)
        was_relaxed = any(map(names.dns_1035_label, _service_names(old["spec"])))
        yield from self._validate_spec(obj["spec"], names.dns_label if was_relaxed else self._service_format)

    @property
    def _service_format(self) -> names.Format:
        return common.service_name_format(self.features)

    def validate(self, obj: Object) -> Errors:
        return self._validate_spec(obj["spec"], self._service_format)

    def _validate_spec(self, spec: Object, form: names.Format) -> Errors:
        """`form` is that of the Services' names."""
        if "defaultBackend" in spec:
            yield from _validate_backend(spec["defaultBackend"], _SPEC / "defaultBackend", form)
        elif not spec.get("rules"):
            yield invalid(_SPEC, spec.get("rules"), "either `defaultBackend` or `rules` must be specified")
        yield from rules.each(spec.get("rules"), _SPEC / "rules", partial(_validate_rule, form=form))
        yield from rules.each(spec.get("tls"), _SPEC / "tls", _validate_tls)
        if "ingressClassName" in spec:
            yield from rules.formatted(spec["ingressClassName"], _SPEC / "ingressClassName", names.dns_subdomain)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if _CLASS_ANNOTATION in annotations_of(obj) and "ingressClassName" not in obj["spec"]:
            yield f"annotation \"{_CLASS_ANNOTATION}\" is deprecated, please use 'spec.ingressClassName' instead"

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        return [
            obj["metadata"]["name"],
            spec.get("ingressClassName", "<none>"),
            _show_hosts(spec.get("rules", [])),
            ",".join(common.balancer_addresses(obj)),
            "80, 443" if "tls" in spec else "80",
            age(obj, now),
        ]


class IngressStatusStrategy(StatusStrategy):
    def validate_status(self, obj: Object, old: Object) -> Errors:
        for index, entry in enumerate(obj["status"]["loadBalancer"].get("ingress", ())):
            path = common.BALANCER_INGRESS[index]
            if "ip" in entry:
                yield from legacy_ip(entry["ip"], path / "ip")
            yield from common.validate_ingress_host(entry.get("hostname"), path / "hostname")

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return common.balancer_warnings(obj)


def _service_names(spec: Object) -> list[str]:
    routes = (route for rule in spec.get("rules", ()) for route in dig(rule, "http", "paths") or ())
    backends = (spec.get("defaultBackend"), *(route["backend"] for route in routes))
    return [name for backend in backends if (name := dig(backend, "service", "name"))]


def _validate_host(host: str, path: Path) -> Errors:
    yield from rules.formatted(host, path, names.wildcard_subdomain if "*" in host else names.dns_subdomain)


def _validate_tls(tls: Object, path: Path) -> Errors:
    yield from rules.each(tls.get("hosts"), path / "hosts", _validate_host)
    yield from rules.formatted_if_set(tls.get("secretName"), path / "secretName", names.dns_subdomain)


def _validate_rule(rule: Object, path: Path, form: names.Format) -> Errors:
    if host := rule.get("host"):
        if parse_ip(host):
            yield invalid(path / "host", host, common.NOT_A_NAME)
        yield from _validate_host(host, path / "host")
    if "http" in rule:
        routes, where = rule["http"]["paths"], path / "http" / "paths"
        yield from rules.present(routes, where) or rules.each(routes, where, partial(_validate_route, form=form))


def _validate_route(route: Object, path: Path, form: names.Format) -> Errors:
    kind, text = route.get("pathType"), route.get("path", "")
    if kind is None:
        yield required(path / "pathType", "pathType must be specified")
        return
    is_literal = kind in ("Exact", "Prefix")
    if not text.startswith("/") and (is_literal or (text and kind == "ImplementationSpecific")):
        yield invalid(path / "path", text, "must be an absolute path")
    if is_literal:
        faults = [f"must not contain '{part}'" for part in _NOT_IN_PATHS if part in text]
        faults += [f"cannot end with '{end}'" for end in _NOT_AT_PATH_ENDS if text.endswith(end)]
        yield from (invalid(path / "path", text, fault) for fault in faults)
    yield from rules.one_of(kind, path / "pathType", ("Exact", "ImplementationSpecific", "Prefix"))
    yield from _validate_backend(route["backend"], path / "backend", form)


def _validate_backend(backend: Object, path: Path, form: names.Format) -> Errors:
    match rules.chosen(backend, ("resource", "service")):
        case []:
            yield invalid(path, "", "resource or service backend is required")
        case ["resource"]:
            yield from common.validate_typed_reference(backend["resource"], path / "resource")
        case ["service"]:
            service = backend["service"]
            yield from rules.present_and_formatted(service["name"], path / "service" / "name", form)
            yield from _validate_backend_port(service["port"], path)
        case _:
            yield invalid(path, "", "cannot set both resource and service backends")


def _validate_backend_port(port: Object, backend_path: Path) -> Errors:
    match rules.chosen(port, ("name", "number")):
        case []:
            yield required(backend_path, "port name or number is required")
        case [field]:
            yield from rules.port_number_or_name(port[field], backend_path / "service" / "port" / field)
        case _:
            yield invalid(backend_path, "", "cannot set both port name & port number")


def _show_hosts(listed: list[Object]) -> str:
    """What is left over is counted in rules, with or without a host."""
    shown = [index for index, rule in enumerate(listed) if "host" in rule][: common.SHOWN]
    text = ",".join(listed[index]["host"] for index in shown) or "*"
    is_cut = len(shown) == common.SHOWN and shown[-1] < len(listed) - 1
    return f"{text} + {len(listed) - common.SHOWN} more..." if is_cut else text


ENDPOINTS = {"": IngressStrategy, "status": IngressStatusStrategy}

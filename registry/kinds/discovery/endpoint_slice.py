"""EndpointSlice."""

from collections.abc import Iterator
from typing import Any

from ...meta import names, rules
from ...meta.addresses import Sloppy, family_of, ip_warnings, legacy_ip, parse_ip, strict_ip
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object, labels_of, same
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy, drop, set_defaults
from ..networking.common import PROTOCOLS, first_few, validate_app_protocol, validate_endpoint_ip, validate_node_name

_TYPE, _ENDPOINTS, _PORTS = Path("addressType"), Path("endpoints"), Path("ports")
_MAX_ENDPOINTS, _MAX_ADDRESSES, _MAX_PORTS, _MAX_HINTS = 1000, 100, 20000, 8
_HINT_FORMATS = {"forZones": names.label_value, "forNodes": names.dns_subdomain}
_IP_RULES = {"IPv4": legacy_ip, "IPv6": strict_ip}
_CONTROLLERS = ("endpointslice-controller.k8s.io", "endpointslicemirroring-controller.k8s.io")


class EndpointSliceStrategy(Strategy):
    gated_fields = {"PreferSameTrafficDistribution": ("endpoints.hints.forNodes",)}
    generation_follows = ("addressType", "endpoints", "ports", "metadata.labels")
    columns = (NAME, *map(Column, ("AddressType", "Ports", "Endpoints")), AGE)

    def default(self, obj: Object) -> None:
        for port in obj.get("ports") or ():
            set_defaults(port, name="", protocol="TCP")

    def validate(self, obj: Object) -> Errors:
        yield from _validate_type_and_ports(obj)
        yield from _validate_endpoints(obj)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata(obj)
        yield from _validate_type_and_ports(obj)
        if not same(obj.get("endpoints"), old.get("endpoints")):
            yield from _validate_endpoints(obj)
        yield from rules.immutable(obj["addressType"], old["addressType"], _TYPE)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if obj["addressType"] == "FQDN":
            yield "spec.addressType: FQDN endpoints are deprecated"
        yield from _address_warnings(obj)

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return _address_warnings(obj)

    def canonicalize(self, obj: Object) -> None:
        """The topology goes only now, since sending it moves the generation."""
        for endpoint in obj.get("endpoints") or ():
            drop(endpoint, "deprecatedTopology")

    def cells(self, obj: Object, now: float) -> list[Any]:
        ports = [str(port.get("port", port["name"])) for port in obj.get("ports") or ()]
        addresses = [address for endpoint in obj.get("endpoints") or () for address in endpoint["addresses"]]
        listed = (first_few(items) or "<unset>" for items in (ports, addresses))
        return [obj["metadata"]["name"], obj["addressType"], *listed, age(obj, now)]


def _validate_type_and_ports(obj: Object) -> Errors:
    yield from rules.present_and_one_of(obj["addressType"], _TYPE, ("FQDN", "IPv4", "IPv6"))
    ports = obj.get("ports")
    if excess := rules.at_most_items(ports, _PORTS, _MAX_PORTS):
        yield from excess
    else:
        yield from rules.unique_by(ports, _PORTS, "name")
        yield from rules.each(ports, _PORTS, _validate_port)


def _validate_port(port: Object, path: Path) -> Errors:
    yield from rules.formatted_if_set(port["name"], path / "name", names.dns_label)
    yield from rules.one_of(port["protocol"], path / "protocol", PROTOCOLS)
    yield from validate_app_protocol(port, path)


def _validate_endpoints(obj: Object) -> Errors:
    def validate_endpoint(endpoint: Object, path: Path) -> Errors:
        yield from _validate_addresses(endpoint["addresses"], path / "addresses", obj["addressType"])
        yield from validate_node_name(endpoint, path)
        if "hostname" in endpoint:
            yield from rules.formatted(endpoint["hostname"], path / "hostname", names.dns_label)
        yield from _validate_hints(endpoint.get("hints", {}), path / "hints")

    listed = obj.get("endpoints")
    yield from rules.at_most_items(listed, _ENDPOINTS, _MAX_ENDPOINTS) or rules.each(
        listed, _ENDPOINTS, validate_endpoint
    )


def _validate_addresses(addresses: list[str] | None, path: Path, address_type: str) -> Errors:
    yield from rules.present(addresses, path, "must contain at least 1 address")
    yield from rules.at_most_items(addresses, path, _MAX_ADDRESSES)
    if address_type == "FQDN":
        yield from rules.each(addresses, path, rules.fully_qualified_domain)
    elif rule := _IP_RULES.get(address_type):
        for index, text in enumerate(addresses or ()):
            faults = rule(text, path[index])
            yield from faults
            if all(isinstance(fault.detail, Sloppy) for fault in faults) and (address := parse_ip(text)):
                if family_of(address) != address_type:
                    yield invalid(path, text, f"must be an {address_type} address")
                yield from validate_endpoint_ip(text, path[index])


def _validate_hints(hints: Object, path: Path) -> Errors:
    for name, form in _HINT_FORMATS.items():
        listed, where = hints.get(name, ()), path / name
        if excess := rules.at_most_items(listed, where, _MAX_HINTS):
            yield from excess
            return
        yield from rules.unique_by(listed, where, "name")
        for index, hint in enumerate(listed):
            yield from rules.formatted(hint["name"], where[index] / "name", form)


def _address_warnings(obj: Object) -> Iterator[str]:
    if labels_of(obj).get("endpointslice.kubernetes.io/managed-by") not in _CONTROLLERS:
        for index, endpoint in enumerate(obj.get("endpoints") or ()):
            for position, text in enumerate(endpoint["addresses"]):
                yield from ip_warnings(text, (_ENDPOINTS[index] / "addresses")[position])


ENDPOINTS = {"": EndpointSliceStrategy}

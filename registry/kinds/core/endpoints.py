"""Endpoints."""

from collections.abc import Iterator
from typing import Any

from ...meta import names
from ...meta.addresses import ip_warnings, legacy_ip, parse_ip
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object, labels_of
from ...meta.rules import each, formatted_if_set, one_of, port_number, present_and_formatted
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy, set_defaults
from ..networking.common import PROTOCOLS, first_few, validate_app_protocol, validate_endpoint_ip, validate_node_name

_SUBSETS = Path("subsets")
_ADDRESS_LISTS = ("addresses", "notReadyAddresses")


class EndpointsStrategy(Strategy):
    allow_create_on_update = True
    columns = (NAME, Column("Endpoints"), AGE)

    def default(self, obj: Object) -> None:
        for subset in obj.get("subsets", ()):
            for port in subset.get("ports", ()):
                set_defaults(port, protocol="TCP")

    def validate(self, obj: Object) -> Errors:
        yield from each(obj.get("subsets"), _SUBSETS, _validate_subset)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate_metadata(obj)
        if obj.get("subsets") != old.get("subsets"):
            yield from self.validate(obj)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if labels_of(obj).get("endpoints.kubernetes.io/managed-by") == "endpoint-controller":
            return
        for index, subset in enumerate(obj.get("subsets", ())):
            for name in _ADDRESS_LISTS:
                for position, address in enumerate(subset.get(name, ())):
                    yield from ip_warnings(address["ip"], (_SUBSETS[index] / name)[position] / "ip")

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        targets = [target for subset in obj.get("subsets", ()) for target in _targets(subset)]
        return [obj["metadata"]["name"], first_few(targets) if "subsets" in obj else "<none>", age(obj, now)]


def _validate_subset(subset: Object, path: Path) -> Errors:
    if not any(subset.get(name) for name in _ADDRESS_LISTS):
        yield required(path, "must specify `addresses` or `notReadyAddresses`")
    for name in _ADDRESS_LISTS:
        yield from each(subset.get(name), path / name, _validate_address)
    ports = subset.get("ports", ())
    for index, port in enumerate(ports):
        where = (path / "ports")[index]
        if "name" in port or len(ports) > 1:
            yield from present_and_formatted(port.get("name"), where / "name", names.dns_label)
        yield from port_number(port["port"], where / "port")
        yield from one_of(port["protocol"], where / "protocol", PROTOCOLS)
        yield from validate_app_protocol(port, where)


def _validate_address(address: Object, path: Path) -> Errors:
    ip = address["ip"]
    yield from legacy_ip(ip, path / "ip")
    yield from formatted_if_set(address.get("hostname"), path / "hostname", names.dns_label)
    yield from validate_node_name(address, path)
    if parse_ip(ip):
        yield from validate_endpoint_ip(ip, path / "ip")
    else:
        yield invalid(path / "ip", ip, "must be a valid IP address")


def _targets(subset: Object) -> list[str]:
    ips = [address["ip"] for address in subset.get("addresses", ())]
    if "ports" not in subset:
        return ips
    hosts = [f"[{ip}]" if ":" in ip else ip for ip in ips]
    return [f"{host}:{port['port']}" for port in subset["ports"] for host in hosts]


ENDPOINTS = {"": EndpointsStrategy}

"""The cluster's DNS records, after Kubernetes' specification for DNS-based service discovery."""

import re
from collections.abc import Iterator
from ipaddress import ip_address

from ...containers.network.dns import CNAME, PTR, Record, address_record, name_record, service_record
from ...registry.meta.addresses import parse_ip
from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..network.slices import SLICES
from .indexes import by_cluster_address, by_service, is_ready

_DOMAIN = "cluster.local"
_Endpoint = tuple[str, str, list[Object]]  # its host name, its address and its ports


class Names:
    def __init__(self, informer: InformerFactory) -> None:
        self._services, self._slices = informer("services"), informer(SLICES)

    def records_of(self, name: str) -> list[Record] | None:
        if name.endswith((".in-addr.arpa", ".ip6.arpa")):
            return [name_record(PTR, target) for target in self._names_at(_unreversed(name))] or None
        match name.removesuffix(f".{_DOMAIN}").split(".") if name.endswith(f".{_DOMAIN}") else None:
            case [dashed, _, "pod"] if address := _undashed(dashed):
                return [address_record(address)]
            case [*prefix, service, namespace, "svc"] if found := self._services.get(namespace, service):
                return list(self._of_service(found, prefix)) or None
        return None

    def _of_service(self, service: Object, prefix: list[str]) -> Iterator[Record]:
        addresses = list(by_cluster_address(service))
        match prefix:
            case [] if service["spec"]["type"] == "ExternalName":
                yield name_record(CNAME, service["spec"]["externalName"])
            case []:
                yield from map(address_record, addresses or {address for _, address, _ in self._endpoints(service)})
                yield from self._of_ports(service, None)
            case [port, protocol] if port.startswith("_") and protocol.startswith("_"):
                yield from self._of_ports(service, (port[1:], protocol[1:].upper()))
            case [host]:
                yield from {address_record(address) for own, address, _ in self._endpoints(service) if own == host}

    def _of_ports(self, service: Object, wanted: tuple[str, str] | None) -> list[Record]:
        name = _name_of(service)
        if any(by_cluster_address(service)):
            offers = [(name, service["spec"].get("ports", []))]
        else:
            offers = [(f"{host}.{name}", ports) for host, _, ports in self._endpoints(service)]
        found = {
            (port["port"], target)
            for target, ports in offers
            for port in ports
            if "port" in port and wanted in (None, (port.get("name"), port["protocol"]))
        }
        return [service_record(max(100 // len(found), 1), port, target) for port, target in found]

    def _endpoints(self, service: Object) -> Iterator[_Endpoint]:
        for found in self._slices.lookup(by_service, key_for(service)):
            for endpoint in filter(is_ready, found.get("endpoints") or ()):
                if parse_ip(address := endpoint["addresses"][0]):
                    yield endpoint.get("hostname") or re.sub("[.:]", "-", address), address, found.get("ports") or []

    def _names_at(self, address: str) -> list[str]:
        return list(map(_name_of, self._services.lookup(by_cluster_address, address))) or [
            f"{host}.{_name_of(service)}"
            for service in self._services.all()
            for host, own, _ in self._endpoints(service)
            if own == address
        ]


def _name_of(service: Object) -> str:
    return f"{service['metadata']['name']}.{service['metadata']['namespace']}.svc.{_DOMAIN}"


def _undashed(label: str) -> str | None:
    return next(filter(parse_ip, (label.replace("-", "."), label.replace("-", ":"))), None)


def _unreversed(name: str) -> str:
    digits = name.split(".")[-3::-1]
    if name.endswith(".ip6.arpa") and re.fullmatch("[0-9a-f]{32}", "".join(digits)):
        return str(ip_address(bytes.fromhex("".join(digits))))
    return ".".join(digits)

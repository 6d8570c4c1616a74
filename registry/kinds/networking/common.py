"""Rules that Services, Endpoints, EndpointSlices and Ingresses share."""

from collections.abc import Iterator
from ipaddress import ip_network

from ...meta import names
from ...meta.addresses import ip_warnings, legacy_ip, parse_ip
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...meta.rules import formatted, present_and_formatted
from ...versions.features import Features

PROTOCOLS = ("SCTP", "TCP", "UDP")
NOT_A_NAME = "must be a DNS name, not an IP address"
BALANCER_INGRESS = Path("status", "loadBalancer", "ingress")
SHOWN = 3
_LOCAL_MULTICAST = ip_network("224.0.0.0/24")


def service_name_format(features: Features) -> names.Format:
    return names.dns_label if features.on("RelaxedServiceNameValidation") else names.dns_1035_label


def validate_endpoint_ip(text: str, path: Path) -> Errors:
    """An address that traffic can be sent to from anywhere in the cluster."""
    address = parse_ip(text)
    if address is None:
        yield from legacy_ip(text, path)
    elif address.is_unspecified:
        yield invalid(path, text, f"may not be unspecified ({text})")
    elif address.is_loopback:
        yield invalid(path, text, "may not be in the loopback range (127.0.0.0/8, ::1/128)")
    elif address.is_link_local:
        yield invalid(path, text, "may not be in the link-local range (169.254.0.0/16, fe80::/10)")
    elif address in _LOCAL_MULTICAST or (address.version == 6 and address.is_multicast and address.packed[1] & 15 == 2):
        yield invalid(path, text, "may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)")


def validate_app_protocol(port: Object, path: Path) -> Errors:
    if port.get("appProtocol") is not None:
        yield from formatted(port["appProtocol"], path / "appProtocol", names.qualified_name)


def validate_node_name(endpoint: Object, path: Path) -> Errors:
    if endpoint.get("nodeName") is not None:
        yield from formatted(endpoint["nodeName"], path / "nodeName", names.dns_subdomain)


def validate_typed_reference(reference: Object, path: Path) -> Errors:
    if reference.get("apiGroup") is not None:
        yield from formatted(reference["apiGroup"], path / "apiGroup", names.dns_subdomain)
    for name in ("kind", "name"):
        yield from present_and_formatted(reference[name], path / name, names.path_segment)


def validate_ingress_host(hostname: str | None, path: Path) -> Errors:
    if hostname:
        yield from formatted(hostname, path, names.dns_subdomain)
        if parse_ip(hostname):
            yield invalid(path, hostname, NOT_A_NAME)


def balancer_warnings(obj: Object) -> Iterator[str]:
    for index, entry in enumerate(obj["status"]["loadBalancer"].get("ingress", ())):
        yield from ip_warnings(entry.get("ip", ""), BALANCER_INGRESS[index])


def first_few(items: list[str]) -> str:
    """A long list as a table shows it."""
    more = f" + {len(items) - SHOWN} more..." if len(items) > SHOWN else ""
    return ",".join(items[:SHOWN]) + more


def balancer_addresses(obj: Object) -> list[str]:
    """As tables show them."""
    entries = obj["status"]["loadBalancer"].get("ingress", ())
    return sorted({address for entry in entries if (address := entry.get("ip") or entry.get("hostname"))})

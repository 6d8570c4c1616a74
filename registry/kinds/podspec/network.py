"""A pod's name resolution, and its ports on the host's network."""

from ...gocompat.text import byte_length
from ...meta import names
from ...meta.addresses import legacy_ip
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import each, formatted, present
from .fields import in_format


def validate_dns_config(config: Object | None, path: Path, policy: str) -> Errors:
    if config is None:
        if policy == "None":
            yield required(path, "must provide `dnsConfig` when `dnsPolicy` is None")
        return
    servers, searches = config.get("nameservers", []), config.get("searches", [])
    if policy == "None" and not servers:
        yield required(path / "nameservers", "must provide at least one DNS nameserver when `dnsPolicy` is None")
        return
    if len(servers) > 3:
        yield invalid(path / "nameservers", servers, "must not have more than 3 nameservers")
    yield from each(servers, path / "nameservers", legacy_ip)
    if len(searches) > 32:
        yield invalid(path / "searches", searches, "must not have more than 32 search paths")
    if byte_length(" ".join(searches)) > 2048:
        why = "must not have more than 2048 characters (including spaces) in the search list"
        yield invalid(path / "searches", searches, why)
    for index, search in enumerate(searches):
        if search != ".":
            yield from formatted(
                search.removesuffix("."), (path / "searches")[index], names.dns_subdomain_with_underscore
            )
    for index, option in enumerate(config.get("options", ())):
        yield from present(option.get("name"), (path / "options")[index], "must not be empty")


def validate_host_alias(alias: Object, path: Path) -> Errors:
    yield from legacy_ip(alias["ip"], path / "ip")
    yield from each(alias.get("hostnames"), path / "hostnames", in_format(names.dns_subdomain))


def validate_host_network_ports(spec: Object, path: Path) -> Errors:
    """A template may leave a host port out; a Pod has had it filled in."""
    for index, container in enumerate(spec.get("containers") or ()):
        for position, port in enumerate(container.get("ports", ())):
            if port.get("hostPort", 0) not in (0, port["containerPort"]):
                at = ((path / "containers")[index] / "ports")[position] / "hostPort"
                yield invalid(at, port["hostPort"], "must match `containerPort` when `hostNetwork` is true")

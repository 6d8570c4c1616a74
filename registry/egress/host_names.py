"""Whether a server's certificate is for a host, by Go's rules and in its words."""

from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any


def mismatch(certificate: dict[str, Any], host: str) -> str:
    """Why the certificate, as `getpeercert` gives it, does not fit. Empty if it does."""
    alternatives = certificate.get("subjectAltName", ())
    if wanted := _address(host):
        addresses = [_address(value.strip()) for kind, value in alternatives if kind == "IP Address"]
        if not addresses:
            return f"cannot validate certificate for {host} because it doesn't contain any IP SANs"
        return "" if wanted in addresses else _valid_for(list(map(str, addresses)), host)
    names = [value for kind, value in alternatives if kind == "DNS"]
    if any(_fits(name, host) for name in names):
        return ""
    common_names = (value for part in certificate.get("subject", ()) for key, value in part if key == "commonName")
    if not alternatives and any(_fits(name, host) for name in common_names):
        return "certificate relies on legacy Common Name field, use SANs instead"
    return _valid_for(names, host) if names else f"certificate is not valid for any names, but wanted to match {host}"


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _fits(name: str, host: str) -> bool:
    """A star stands for the whole first label."""
    name, host = name.lower(), host.lower().removesuffix(".")
    return name in (host, "*." + host.partition(".")[2])


def _valid_for(names: list[str], host: str) -> str:
    return f"certificate is valid for {', '.join(names)}, not {host}"

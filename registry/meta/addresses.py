"""IP addresses and ranges as Go reads them, and the rules about them."""

import re
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from ..gocompat.text import quote
from .field import FieldError, Path, invalid

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_LEADING_ZEROS = re.compile(r"(?<![0-9a-fA-F])0+(?=[0-9]+(?:\.|$))")
_NOT_AN_IP = "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)"
_NOT_A_CIDR = "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)"
_GOING = "will be considered invalid in a future Kubernetes release"


def _without_leading_zeros(text: str) -> str:
    return _LEADING_ZEROS.sub("", text) if "." in text else text


def parse_ip(text: str) -> Address | None:
    """Lenient, as old fields are: `010.0.0.1` is read as decimal, and `::ffff:1.2.3.4` as IPv4."""
    try:
        address = ip_address(_without_leading_zeros(text))
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        return None if address.scope_id else address.ipv4_mapped or address
    return address


def parse_cidr(text: str) -> tuple[Address, Network] | None:
    """The address as written, and the range that holds it."""
    host, _, length = text.partition("/")
    address = parse_ip(host)
    if address is None or not re.fullmatch("[0-9]{1,9}", length):
        return None
    bits = int(length) - (96 if address.version == 4 and ":" in host else 0)
    if not 0 <= bits <= address.max_prefixlen:
        return None
    return address, ip_network(f"{address}/{bits}", strict=False)


def family_of(address: Address | Network) -> str:
    return f"IPv{address.version}"


def legacy_ip(text: str, path: Path) -> list[FieldError]:
    return [] if parse_ip(text) else [invalid(path, text, _NOT_AN_IP)]


def legacy_cidr(text: str, path: Path) -> list[FieldError]:
    return [] if parse_cidr(text) else [invalid(path, text, _NOT_A_CIDR)]


def strict_ip(text: str, path: Path) -> list[FieldError]:
    address = parse_ip(text)
    if address is None:
        return [invalid(path, text, _NOT_AN_IP)]
    if _without_leading_zeros(text) != text:
        return [invalid(path, text, "must not have leading 0s")]
    if address.version == 4 and ":" in text:
        return [invalid(path, text, "must not be an IPv4-mapped IPv6 address")]
    return canonical(text, str(address), path)


def strict_cidr(text: str, path: Path) -> list[FieldError]:
    parsed = parse_cidr(text)
    if parsed is None:
        return [invalid(path, text, _NOT_A_CIDR)]
    address, network = parsed
    if _has_leading_zeros(text):
        return [invalid(path, text, "must not have leading 0s in IP or prefix length")]
    if address.version == 4 and ":" in text:
        return [invalid(path, text, "must not have an IPv4-mapped IPv6 address")]
    if address != network.network_address:
        return [invalid(path, text, "must not have bits set beyond the prefix length")]
    return canonical(text, str(network), path)


def canonical(text: str, form: str, path: Path) -> list[FieldError]:
    return [] if text == form else [invalid(path, text, f"must be in canonical form ({quote(form)})")]


def _has_leading_zeros(cidr: str) -> bool:
    host, _, length = cidr.partition("/")
    return _without_leading_zeros(host) != host or length != str(int(length))


def ip_warnings(text: str, path: Path) -> list[str]:
    address = parse_ip(text)
    if address is None or str(address) == text:
        return []
    if address.version == 4:
        return [f'{path}: non-standard IP address {quote(text)} {_GOING}: use "{address}"']
    return [f'{path}: IPv6 address {quote(text)} should be in RFC 5952 canonical format ("{address}")']


def cidr_warnings(text: str, path: Path) -> list[str]:
    parsed = parse_cidr(text)
    if parsed is None:
        return []
    (address, network), shown, warnings = parsed, quote(text), []
    if address != network.network_address:
        meanings = f'"{network}" or "{address}/{address.max_prefixlen}"'
        warnings.append(f"{path}: CIDR value {shown} is ambiguous in this context (should be {meanings}?)")
    if _has_leading_zeros(text) or (address.version == 4 and ":" in text):
        warnings.append(f'{path}: non-standard CIDR value {shown} {_GOING}: use "{network}"')
    if not warnings and str(network) != text:
        warnings.append(f'{path}: IPv6 CIDR value {shown} should be in RFC 5952 canonical format ("{network}")')
    return warnings

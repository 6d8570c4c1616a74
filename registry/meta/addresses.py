"""IP addresses and ranges as Go reads them, and the rules about them."""

import re
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from ..gocompat.text import quote
from .field import FieldError, Path, invalid
from .names import Revised

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_LONGEST_IP = 45
_LEADING_ZEROS = re.compile(r"(?<![0-9a-fA-F])0+(?=[0-9]+(?:\.|$))")
_NOT_AN_IP = "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)"
_NOT_A_CIDR = "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)"
_GOING = "will be considered invalid in a future Kubernetes release"


def _without_leading_zeros(text: str) -> str:
    return _LEADING_ZEROS.sub("", text) if "." in text else text


def parse_ip(text: str) -> Address | None:
    """Lenient, as old fields are: `010.0.0.1` is read as decimal, and `::ffff:1.2.3.4` as IPv4."""
    return (_recent_ip if len(text) <= _LONGEST_IP else _parse_ip)(text)


def _parse_ip(text: str) -> Address | None:
    try:
        address = ip_address(_without_leading_zeros(text))
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        return None if address.scope_id else address.ipv4_mapped or address
    return address


_recent_ip = lru_cache(256)(_parse_ip)  # a write reads each of its addresses for errors, and again for warnings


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


class Sloppy(str):
    """What is wrong with a value in an old field only under StrictIPCIDRValidation. The store chooses."""


def legacy_ip(text: str, path: Path) -> list[FieldError]:
    address = parse_ip(text)
    if address is None:
        return [invalid(path, text, _NOT_AN_IP)]
    return [invalid(path, text, Sloppy(fault))] if (fault := _ip_sloppiness(text, address)) else []


def legacy_cidr(text: str, path: Path) -> list[FieldError]:
    parsed = parse_cidr(text)
    if parsed is None:
        return [invalid(path, text, _NOT_A_CIDR)]
    return [invalid(path, text, Sloppy(fault))] if (fault := _cidr_sloppiness(text, *parsed)) else []


def strict_ip(text: str, path: Path) -> list[FieldError]:
    address = parse_ip(text)
    fault = _NOT_AN_IP if address is None else _ip_sloppiness(text, address)
    return [invalid(path, text, fault)] if fault else canonical(text, str(address), path)


def strict_cidr(text: str, path: Path) -> list[FieldError]:
    parsed = parse_cidr(text)
    if parsed is None:
        return [invalid(path, text, _NOT_A_CIDR)]
    fault = _cidr_sloppiness(text, *parsed)
    return [invalid(path, text, fault)] if fault else canonical(text, str(parsed[1]), path)


def _ip_sloppiness(text: str, address: Address) -> str:
    if _without_leading_zeros(text) != text:
        return "must not have leading 0s"
    return "must not be an IPv4-mapped IPv6 address" if address.version == 4 and ":" in text else ""


def _cidr_sloppiness(text: str, address: Address, network: Network) -> str:
    if _has_leading_zeros(text):
        return "must not have leading 0s in IP or prefix length"
    if address.version == 4 and ":" in text:
        return "must not have an IPv4-mapped IPv6 address"
    return "must not have bits set beyond the prefix length" if address != network.network_address else ""


def _non_standard(subject: str, better: Address | Network) -> str:
    return Revised(f'{subject} {_GOING}: use "{better}"', f'{subject} is invalid: use "{better}"', "1.36")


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
        return [_non_standard(f"{path}: non-standard IP address {quote(text)}", address)]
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
        warnings.append(_non_standard(f"{path}: non-standard CIDR value {shown}", network))
    if not warnings and str(network) != text:
        warnings.append(f'{path}: IPv6 CIDR value {shown} should be in RFC 5952 canonical format ("{network}")')
    return warnings

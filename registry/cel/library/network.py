"""`ip('192.0.2.1')` and `cidr('192.0.2.0/24')`. They take only the strict spellings."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network
from typing import ClassVar

from ...gocompat.text import quote
from ...meta.addresses import Address, Network
from ..errors import EvalError, no_overload
from ..functions import Overload, declare, succeeds
from ..meter import tenth

_LINK_LOCAL_MULTICAST = ip_network("224.0.0.0/24")
_BROADCAST = ip_address("255.255.255.255")
_UNREADABLE = "network address parse error during conversion from string: "


@dataclass(frozen=True, slots=True)
class _Ip:
    kind: ClassVar = "net.IP"
    address: Address


@dataclass(frozen=True, slots=True)
class _Cidr:
    kind: ClassVar = "net.CIDR"
    address: Address  # as it was written
    bits: int

    @property
    def network(self) -> Network:
        return ip_network((self.address, self.bits), strict=False)


def _address(text: str) -> Address:
    try:
        return ip_address(text)
    except ValueError:
        raise ValueError(f"ParseAddr({quote(text)}): {_fault(text)}") from None


def _fault(text: str) -> str:
    """Go's word for what is wrong with an address. It has many more for IPv6."""
    first = re.search("[.:%]", text)
    if not first or first[0] != ".":
        return "missing IPv6 address" if first and first[0] == "%" else "unable to parse IP"
    fields = text.split(".", 4)
    for index, field in enumerate(fields[:4]):
        digits = re.split("[^0-9]", field, maxsplit=1)[0]
        rest = ".".join(fields[index:])[len(digits) :]
        if len(digits) > 1 and digits[0] == "0":
            return "IPv4 field has octet with leading zero"
        if int(digits[:4] or 0) > 255:
            return "IPv4 field has value >255"
        if digits != field:
            return f"unexpected character (at {quote(rest)})"
        if not field or rest == ".":
            return f"IPv4 field must have at least one digit (at {quote(rest)})"
    return f"IPv4 address too {'long' if len(fields) > 4 else 'short'}"


def _refuse_mapped(address: Address, text: str, prefix: str = "") -> None:
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        raise EvalError(f"{prefix}IPv4-mapped IPv6 address {quote(text)} is not allowed")


def _ip(text: str) -> _Ip:
    try:
        address = _address(text)
    except ValueError as error:
        raise EvalError(f"IP Address {quote(text)} parse error during conversion from string: {error}") from None
    if "%" in text:
        raise EvalError(f"IP address {quote(text)} with zone value is not allowed")
    _refuse_mapped(address, text)
    return _Ip(address)


def _cidr(text: str) -> _Cidr:
    host, slash, bits = text.rpartition("/")
    try:
        if not slash:
            raise ValueError("no '/'")
        address = _address(host)
        if "%" in host:
            raise ValueError("IPv6 zones cannot be present in a prefix")
        if not re.fullmatch("0|[1-9][0-9]{0,17}", bits):
            raise ValueError(f"bad bits after slash: {quote(bits)}")
        if int(bits) > address.max_prefixlen:
            raise ValueError("prefix length out of range")
    except ValueError as error:
        raise EvalError(f"{_UNREADABLE * 2}netip.ParsePrefix({quote(text)}): {error}") from None
    _refuse_mapped(address, text, _UNREADABLE)
    return _Cidr(address, int(bits))


def _is_link_local_multicast(address: Address) -> bool:
    return address in _LINK_LOCAL_MULTICAST if address.version == 4 else int(address) >> 112 & 0xFF0F == 0xFF02


def _is_global_unicast(address: Address) -> bool:
    special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    return not special and address != _BROADCAST


def _question(name: str, answer: Callable[[Address], bool]) -> Overload:
    return declare(f"net.IP .{name}() -> bool", lambda ip: answer(ip.address))


def _contains_ip(cidr: _Cidr, ip: _Ip | str) -> bool:
    if isinstance(ip, str) and not succeeds(_ip)(ip):
        raise no_overload()
    return (_ip(ip) if isinstance(ip, str) else ip).address in cidr.network


def _contains_cidr(cidr: _Cidr, other: _Cidr | str) -> bool:
    inner = _cidr(other) if isinstance(other, str) else other
    return inner.address in cidr.network and cidr.bits <= inner.bits


OVERLOADS = [
    declare("ip(string) -> net.IP", _ip, cost=tenth),
    declare("isIP(string) -> bool", succeeds(_ip), cost=tenth),
    declare("ip.isCanonical(string) -> bool", lambda text: str(_ip(text).address) == text, cost=lambda n: tenth(2 * n)),
    declare("string(net.IP) -> string", lambda ip: str(ip.address)),
    declare("net.IP .family() -> int", lambda ip: ip.address.version),
    _question("isUnspecified", lambda address: address.is_unspecified),
    _question("isLoopback", lambda address: address.is_loopback),
    _question("isLinkLocalUnicast", lambda address: address.is_link_local),
    _question("isLinkLocalMulticast", _is_link_local_multicast),
    _question("isGlobalUnicast", _is_global_unicast),
    declare("cidr(string) -> net.CIDR", _cidr, cost=tenth),
    declare("isCIDR(string) -> bool", succeeds(_cidr), cost=tenth),
    declare("string(net.CIDR) -> string", lambda cidr: f"{cidr.address}/{cidr.bits}"),
    declare("net.CIDR .ip() -> net.IP", lambda cidr: _Ip(cidr.address)),
    declare("net.CIDR .prefixLength() -> int", lambda cidr: cidr.bits),
    declare("net.CIDR .masked() -> net.CIDR", lambda cidr: _Cidr(cidr.network.network_address, cidr.bits)),
    declare("net.CIDR .containsIP(net.IP) -> bool", _contains_ip, cost=lambda *_: 4),
    declare("net.CIDR .containsIP(string) -> bool", _contains_ip, cost=lambda _, text: 4 + tenth(text)),
    declare("net.CIDR .containsCIDR(net.CIDR) -> bool", _contains_cidr, cost=lambda *_: 7),
    declare("net.CIDR .containsCIDR(string) -> bool", _contains_cidr, cost=lambda _, text: 7 + tenth(text)),
]

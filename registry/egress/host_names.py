"""Whether a server's certificate is for a host, by Go's rules and in its words."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from cryptography import x509

from .chains import extension


def mismatch(certificate: x509.Certificate, host: str) -> str:
    """Why the certificate does not fit. Empty if it does."""
    alternatives = extension(certificate, x509.SubjectAlternativeName) or ()
    if wanted := _address(host):
        addresses = [_address(str(name.value)) for name in alternatives if isinstance(name, x509.IPAddress)]
        if not addresses:
            return f"cannot validate certificate for {host} because it doesn't contain any IP SANs"
        return "" if wanted in addresses else _valid_for(list(map(str, addresses)), host)
    names = [name.value for name in alternatives if isinstance(name, x509.DNSName)]
    if any(_fits(name, host) for name in names):
        return ""
    common_names = (str(part.value) for part in certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME))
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

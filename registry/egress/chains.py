"""Whether a server's certificate leads to a `caBundle`, by Go's rules and in its words.

OpenSSL's rules are others. It refuses a server whose key usage is only to sign certificates, which Go never looks at,
and it takes signatures with SHA-1.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.x509.oid import ExtendedKeyUsageOID, ExtensionOID

Chain = Sequence[x509.Certificate]  # the server's own comes first
T = TypeVar("T", bound=x509.ExtensionType)

_MOST_SIGNATURES = 100
_FOR_SERVERS = {ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE}
_UNDERSTOOD = {
    *(ExtensionOID.KEY_USAGE, ExtensionOID.EXTENDED_KEY_USAGE, ExtensionOID.BASIC_CONSTRAINTS),
    *(ExtensionOID.SUBJECT_ALTERNATIVE_NAME, ExtensionOID.NAME_CONSTRAINTS, ExtensionOID.CRL_DISTRIBUTION_POINTS),
    *(ExtensionOID.CERTIFICATE_POLICIES, ExtensionOID.POLICY_MAPPINGS, ExtensionOID.POLICY_CONSTRAINTS),
    ExtensionOID.INHIBIT_ANY_POLICY,
}


def extension(certificate: x509.Certificate, kind: type[T]) -> T | None:
    return next((found.value for found in certificate.extensions if isinstance(found.value, kind)), None)


def own_fault(certificate: x509.Certificate) -> str:
    """Why the certificate is of no use in any chain. Empty if there is nothing against it."""
    if any(found.critical and found.oid not in _UNDERSTOOD for found in certificate.extensions):
        return "unhandled critical extension"
    now, first, last = datetime.now(UTC), certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if first <= now <= last:
        return ""
    limit = f"before {_time(first)}" if now < first else f"after {_time(last)}"
    return f"certificate has expired or is not yet valid: current time {_time(now)} is {limit}"


def distrust(presented: Chain, roots: Chain) -> str:
    """Why no chain holds. Empty if one does."""
    faults = [_chain_fault(chain) for chain in _chains(presented, roots)]
    return "" if "" in faults else next(iter(faults), "certificate signed by unknown authority")


def _chains(presented: Chain, roots: Chain) -> Iterator[Chain]:
    """Those that end in a root. The bundle may hold the server's own certificate."""
    partial, budget = [[presented[0]]], _MOST_SIGNATURES
    while partial:
        chain = partial.pop()
        if chain[-1] in roots:
            yield chain
            continue
        parents = [other for other in (*roots, *presented) if other.subject == chain[-1].issuer and other not in chain]
        partial += ([*chain, parent] for parent in parents[:budget] if _has_signed(parent, chain[-1]))
        budget = max(budget - len(parents), 0)


def _has_signed(parent: x509.Certificate, child: x509.Certificate) -> bool:
    basics, usage = extension(parent, x509.BasicConstraints), extension(parent, x509.KeyUsage)
    if not (basics.ca if basics else parent.version == x509.Version.v1) or (usage and not usage.key_cert_sign):
        return False
    try:
        child.verify_directly_issued_by(parent)
        return not isinstance(child.signature_hash_algorithm, hashes.SHA1 | hashes.MD5)
    except (InvalidSignature, UnsupportedAlgorithm, TypeError, ValueError):
        return False


def _chain_fault(chain: Chain) -> str:
    for below, authority in enumerate(chain[1:]):
        if why := own_fault(authority) or _name_fault(authority, chain[: below + 1]):
            return why
        basics = extension(authority, x509.BasicConstraints)
        if not basics and authority is not chain[-1]:
            return "certificate is not authorized to sign other certificates"
        if basics and basics.path_length is not None and below > basics.path_length:
            return "too many intermediates for path length constraint"
    purposes = (extension(certificate, x509.ExtendedKeyUsage) for certificate in chain)
    fits = all(not listed or _FOR_SERVERS.intersection(listed) for listed in purposes)
    return "" if fits else "certificate specifies an incompatible key usage"


def _name_fault(authority: x509.Certificate, below: Chain) -> str:
    """Of an authority's constraints, those on what a server is called by: DNS names and addresses."""
    if not (limits := extension(authority, x509.NameConstraints)):
        return ""
    for name in (name for certificate in below for name in extension(certificate, x509.SubjectAlternativeName) or ()):
        if not isinstance(name, x509.DNSName | x509.IPAddress):
            continue
        permitted, excluded = (
            [_is_within(name, tree) for tree in trees or () if type(tree) is type(name)]
            for trees in (limits.permitted_subtrees, limits.excluded_subtrees)
        )
        if any(excluded) or (permitted and not any(permitted)):
            return "a root or intermediate certificate is not authorized to sign for this name"
    return ""


def _is_within(name: x509.GeneralName, tree: x509.GeneralName) -> bool:
    if isinstance(name, x509.IPAddress):
        return name.value in tree.value
    host, domain = name.value.lower(), tree.value.lower()
    return domain in ("", host) or bool(host.endswith("." + domain.removeprefix(".")))


def _time(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

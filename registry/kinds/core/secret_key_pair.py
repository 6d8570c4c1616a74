"""Whether a TLS Secret holds a certificate and its key. A fault is only a warning."""

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_der_private_key

from ...gocompat.pem import pem_blocks
from ...gocompat.text import plain

_SKIPPED = "after skipping PEM blocks of the following types"


def key_pair_fault(certificate_text: bytes, key_text: bytes) -> str:
    in_certificate, in_key = pem_blocks(certificate_text), pem_blocks(key_text)
    certificate = next((block.data for block in in_certificate if block.type == "CERTIFICATE"), None)
    if certificate is None:
        return _no_certificate([block.type for block in in_certificate])
    key = next((block.data for block in in_key if f" {block.type}".endswith(" PRIVATE KEY")), None)
    if key is None:
        return _no_key([block.type for block in in_key])
    return _mismatch(certificate, key)


def _no_certificate(found: list[str]) -> str:
    if not found:
        return "tls: failed to find any PEM data in certificate input"
    if len(found) == 1 and found[0].endswith("PRIVATE KEY"):
        return (
            "tls: failed to find certificate PEM data in certificate input, but did find a private key; "
            "PEM inputs may have been switched"
        )
    return f'tls: failed to find "CERTIFICATE" PEM block in certificate input {_SKIPPED}: {plain(found)}'


def _no_key(found: list[str]) -> str:
    if not found:
        return "tls: failed to find any PEM data in key input"
    if found == ["CERTIFICATE"]:
        return "tls: found a certificate rather than a key in the PEM for the private key"
    return f'tls: failed to find PEM block with type ending in "PRIVATE KEY" in key input {_SKIPPED}: {plain(found)}'


def _mismatch(certificate: bytes, key: bytes) -> str:
    try:
        public = x509.load_der_x509_certificate(certificate).public_key()
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion):
        return "x509: malformed certificate"
    try:
        # Only the public half is used, and proving an RSA key's primes would hold up every other request.
        derived = load_der_private_key(key, None, unsafe_skip_rsa_key_validation=True).public_key()
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return "tls: failed to parse private key"
    if type(derived) is not type(public):
        return "tls: private key type does not match public key type"
    return "" if derived == public else "tls: private key does not match public key"

"""Ends a handshake with a server that Go would not trust, before anything is sent to it."""

import base64
import re
import ssl
from contextlib import suppress

from cryptography import x509

from .chains import distrust, own_fault
from .host_names import mismatch

Roots = dict[bytes, x509.Certificate]  # by their DER

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----([\sA-Za-z0-9+/=]*)-----END CERTIFICATE-----")
_SERIAL_ZERO = re.compile(rb"^(0\x82..0(?:\x81.|\x82..)(?:\xa0\x03\x02\x01.)?\x02\x01)\x00", re.DOTALL)
_UNREADABLE = (ValueError, x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType)
# Go's words for OpenSSL's error numbers. Nearly all others mean that no chain leads to an authority.
_GO_WORDS = {
    9: "certificate has expired or is not yet valid",
    10: "certificate has expired or is not yet valid",
    26: "certificate specifies an incompatible key usage",
}


def roots_in(bundle: str) -> Roots:
    """Whatever else it holds, such as comments, a key or a damaged certificate, is passed over."""
    roots = {}
    for text in _CERTIFICATE.findall(base64.b64decode(bundle)):
        with suppress(*_UNREADABLE):
            der = base64.b64decode(text)
            # Many operators give their authority the serial number 0, which `cryptography` objects to.
            # Nothing checks a root's own signature, so it may have another.
            roots[der] = x509.load_der_x509_certificate(_SERIAL_ZERO.sub(b"\\1\x01", der))
    if not roots:
        raise ValueError("unable to load root certificates: unable to parse bytes as PEM block")
    return roots


def verifier(roots: Roots) -> type[ssl.SSLObject]:
    """Without roots, the context must have OpenSSL check the chain."""

    class Verified(ssl.SSLObject):
        def do_handshake(self) -> None:
            try:
                super().do_handshake()
            except ssl.SSLCertVerificationError as error:
                raise _refusal(_GO_WORDS.get(error.verify_code, "certificate signed by unknown authority")) from error
            # SSLObject itself offers the chain only from Python 3.13 on.
            chain = self._sslobj.get_unverified_chain()  # type: ignore[attr-defined]
            presented = [ssl.PEM_cert_to_DER_cert(found.public_bytes()) for found in chain]
            if why := _fault(presented, self.server_hostname or "", roots):
                raise _refusal(why)

    return Verified


def _fault(presented: list[bytes], host: str, roots: Roots) -> str:
    try:
        chain = [roots.get(der) or x509.load_der_x509_certificate(der) for der in presented]
        return own_fault(chain[0]) or mismatch(chain[0], host) or (distrust(chain, [*roots.values()]) if roots else "")
    except _UNREADABLE:
        return "malformed certificate"


def _refusal(why: str) -> ssl.SSLCertVerificationError:
    return ssl.SSLCertVerificationError(ssl.SSL_ERROR_SSL, f"tls: failed to verify certificate: x509: {why}")

"""Whom the API server trusts when it calls out."""

import base64
import re
import ssl

from .host_names import mismatch

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]*-----END CERTIFICATE-----")
# Go's words for OpenSSL's error numbers. Nearly all others mean that no chain leads to the bundle.
_GO_WORDS = {
    9: "certificate has expired or is not yet valid",
    10: "certificate has expired or is not yet valid",
    25: "too many intermediates for path length constraint",
    26: "certificate specifies an incompatible key usage",
    34: "unhandled critical extension",
    47: "a root or intermediate certificate is not authorized to sign for this name",
    48: "a root or intermediate certificate is not authorized to sign for this name",
}


class _GoVerified(ssl.SSLObject):
    """OpenSSL checks the chain. The name is checked here, as OpenSSL's rules for it are not Go's."""

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            raise _refusal(_GO_WORDS.get(error.verify_code, "certificate signed by unknown authority")) from error
        if why := mismatch(self.getpeercert() or {}, self.server_hostname or ""):
            raise _refusal(why)


def _refusal(why: str) -> ssl.SSLCertVerificationError:
    return ssl.SSLCertVerificationError(ssl.SSL_ERROR_SSL, f"tls: failed to verify certificate: x509: {why}")


def unverified_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def trusting_context(bundle: str) -> ssl.SSLContext:
    """For asyncio, from a `caBundle`, or with the system's authorities if that is empty."""
    context = ssl.create_default_context(cadata=_certificates_in(bundle) if bundle else None)
    # As in Go: the bundle may hold the server's own certificate, and need not keep to RFC 5280's letter.
    context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
    context.set_ciphers("ECDHE+AES:ECDHE+CHACHA20:@SECLEVEL=1")  # Go takes RSA keys of 1024 bits too
    context.check_hostname, context.sslobject_class = False, _GoVerified
    return context


def _certificates_in(bundle: str) -> str:
    """Whatever else it holds, such as comments or a key, is passed over."""
    if not (found := _CERTIFICATE.findall(base64.b64decode(bundle))):
        raise ValueError("unable to load root certificates: unable to parse bytes as PEM block")
    return b"\n".join(found).decode()

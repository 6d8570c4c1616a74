"""Whom the API server trusts when it calls out."""

import base64
import ssl


def unverified_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def trusting_context(bundle: str) -> ssl.SSLContext:
    """From a `caBundle`, or with the system's authorities if it is empty."""
    context = ssl.create_default_context(cadata=base64.b64decode(bundle).decode() or None)
    # As in Go: the bundle may hold the server's own certificate, and need not keep to RFC 5280's letter.
    context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
    return context

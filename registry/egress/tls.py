"""Whom the API server trusts when it calls out."""

import ssl


def unverified_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def trusting_context(bundle: str) -> ssl.SSLContext:
    """For asyncio, from a `caBundle`, or with the system's authorities if that is empty."""
    from .verification import roots_in, verifier

    context = unverified_context()
    context.set_ciphers("ECDHE+AES:ECDHE+CHACHA20:@SECLEVEL=1")  # Go takes RSA keys of 1024 bits too
    if not bundle:  # only OpenSSL knows where the system keeps them, so here the chain is left to it
        context.load_default_certs()
        context.verify_mode, context.verify_flags = ssl.CERT_REQUIRED, ssl.VERIFY_X509_PARTIAL_CHAIN
    context.sslobject_class = verifier(roots_in(bundle) if bundle else {})
    return context

"""The PEM in a signing request: the request itself, and the certificates that answer it. Both come as base64."""

import base64

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa

from ...gocompat.pem import pem_blocks
from ...gocompat.text import quote

MIN_RSA_BITS = 1024


def request_fault(encoded: str) -> str:
    """Empty for a PKCS #10 request that its own key has signed."""
    blocks = pem_blocks(base64.b64decode(encoded))
    if not blocks or blocks[0].type != "CERTIFICATE REQUEST":
        return "PEM block type must be CERTIFICATE REQUEST"
    try:
        return _signature_fault(x509.load_der_x509_csr(blocks[0].data))
    except UnsupportedAlgorithm:
        return "x509: cannot verify signature: algorithm unimplemented"
    except (ValueError, TypeError, x509.InvalidVersion):
        return "asn1: structure error: malformed certificate request"


def _signature_fault(request: x509.CertificateSigningRequest) -> str:
    """The library's own check refuses SHA-1, which the real server takes in a request."""
    key, digest, scheme = request.public_key(), request.signature_hash_algorithm, request.signature_algorithm_parameters
    signed = request.signature, request.tbs_certrequest_bytes
    if isinstance(digest, hashes.MD5):
        return "x509: cannot verify signature: insecure algorithm MD5-RSA"
    if isinstance(key, rsa.RSAPublicKey) and key.key_size < MIN_RSA_BITS:
        advice = "see https://go.dev/pkg/crypto/rsa#hdr-Minimum_key_size"
        return f"crypto/rsa: {key.key_size}-bit keys are insecure ({advice})"
    try:
        if isinstance(key, rsa.RSAPublicKey) and digest and not isinstance(scheme, ec.ECDSA):
            fault = "crypto/rsa: verification error"
            key.verify(*signed, scheme or padding.PKCS1v15(), digest)
        elif isinstance(key, ec.EllipticCurvePublicKey) and digest:
            fault = "x509: ECDSA verification failure"
            key.verify(*signed, ec.ECDSA(digest))
        elif isinstance(key, ed25519.Ed25519PublicKey):
            fault = "x509: Ed25519 verification failure"
            key.verify(*signed)
        else:
            raise UnsupportedAlgorithm(request.signature_algorithm_oid.dotted_string)
    except InvalidSignature:
        return fault
    return ""


def certificates_fault(encoded: str) -> str:
    blocks = pem_blocks(base64.b64decode(encoded))
    for block in blocks:
        if block.type != "CERTIFICATE":
            return f"only CERTIFICATE PEM blocks are allowed, found {quote(block.type)}"
        if block.has_headers:
            return "no PEM block headers are permitted"
        if not block.data:
            return "found CERTIFICATE PEM block containing 0 certificates"
        try:
            x509.load_der_x509_certificate(block.data)
        except (ValueError, x509.InvalidVersion):
            return "x509: malformed certificate"
    return "" if blocks else "must contain at least one CERTIFICATE PEM block"

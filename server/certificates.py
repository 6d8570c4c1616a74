"""Certificates on P-256, whose keys take no time to make."""

import os
import ssl
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ..registry.meta.addresses import parse_ip

_LIFETIME = timedelta(days=3650)


@dataclass(frozen=True)
class Pair:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @classmethod
    def from_pem(cls, certificate: str, key: str) -> "Pair":
        private = serialization.load_pem_private_key(key.encode(), None)
        assert isinstance(private, ec.EllipticCurvePrivateKey)
        return cls(x509.load_pem_x509_certificate(certificate.encode()), private)

    @cached_property
    def certificate_pem(self) -> str:
        return self.certificate.public_bytes(serialization.Encoding.PEM).decode()

    @property
    def key_pem(self) -> str:
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        return self.key.private_bytes(*form).decode()

    def load_into(self, context: ssl.SSLContext) -> ssl.SSLContext:
        descriptor, chain = tempfile.mkstemp()  # `ssl` reads keys only from files
        try:
            with open(descriptor, "wb") as file:
                file.write((self.certificate_pem + self.key_pem).encode())
            context.load_cert_chain(chain)
        finally:
            os.unlink(chain)
        return context


def new_authority(name: str = "kubesim-ca") -> Pair:
    return _issue(name, None, [])


def new_client_certificate(authority: Pair, user: str, groups: Iterable[str] = ()) -> Pair:
    return _issue(user, authority, [x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.CLIENT_AUTH])], groups)


def new_server_certificate(authority: Pair, hosts: Iterable[str]) -> Pair:
    names = [x509.IPAddress(address) if (address := parse_ip(host)) else x509.DNSName(host) for host in hosts]
    purpose = x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH])
    return _issue("kube-apiserver", authority, [x509.SubjectAlternativeName(names), purpose])


def _issue(
    common_name: str, issuer: Pair | None, extensions: list[x509.ExtensionType], groups: Iterable[str] = ()
) -> Pair:
    """Without an issuer, an authority. Python 3.13 insists on the key identifiers and the key usage."""
    key, now, is_authority = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), issuer is None
    signer = issuer.key if issuer else key
    organizations = [x509.NameAttribute(x509.NameOID.ORGANIZATION_NAME, group) for group in groups]
    subject = x509.Name([*organizations, x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    usage = x509.KeyUsage(True, False, False, False, False, is_authority, False, False, False)
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer.certificate.subject if issuer else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(hours=1))
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.BasicConstraints(ca=is_authority, path_length=None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )
    if issuer:
        extensions = [x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), *extensions]
    for extension in extensions:
        builder = builder.add_extension(extension, critical=False)
    return Pair(builder.sign(signer, hashes.SHA256()), key)

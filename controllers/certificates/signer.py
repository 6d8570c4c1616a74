"""Answers the approved requests to the built-in signers with a certificate of the cluster's authority."""

import base64
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from ...registry.meta.objects import Object
from ..runtime.conditions import true_condition
from ..runtime.controller import Controller, unless_gone
from .requests import FAULTS_BY_SIGNER, REQUESTS, SigningRequest

_LONGEST = timedelta(days=365)
_BACKDATING = timedelta(minutes=5)
_SHORT = timedelta(hours=8)  # below this, the backdating is not taken off the end
_PURPOSES = {"server auth": ExtendedKeyUsageOID.SERVER_AUTH, "client auth": ExtendedKeyUsageOID.CLIENT_AUTH}


class Signer(Controller[str]):
    component = "certificate-controller"

    def watch(self) -> None:
        self._authority = x509.load_pem_x509_certificate(self.log.settings["ca_certificate"].encode())
        key = serialization.load_pem_private_key(self.log.settings["ca_key"].encode(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        self._key = key
        self._requests = self.follow(REQUESTS)

    async def sync(self, key: str) -> None:
        obj = self._requests.objects.get(key)
        if obj and _awaits_signing(obj):
            with unless_gone():
                await self.write_status(REQUESTS, obj, obj["status"] | self._answer(obj))

    def _answer(self, obj: Object) -> Object:
        try:
            request = SigningRequest.of(obj)
            if not (fault := next(FAULTS_BY_SIGNER[obj["spec"]["signerName"]](request), "")):
                certificate = self._sign(request, obj["spec"].get("expirationSeconds"))
                return {"certificate": base64.b64encode(certificate.public_bytes(serialization.Encoding.PEM)).decode()}
        except ValueError as error:
            fault = f"unable to parse certificate request: {error}"
        failed = {"type": "Failed", "status": "True", "reason": "SignerValidationFailure", "message": fault}
        return {"conditions": [*obj["status"]["conditions"], failed]}

    def _sign(self, request: SigningRequest, seconds: int | None) -> x509.Certificate:
        """By the wall clock, which is what TLS checks a certificate against."""
        now, lifetime = datetime.now(UTC), min(timedelta(seconds=seconds), _LONGEST) if seconds else _LONGEST
        end = now + (lifetime if lifetime < _SHORT else lifetime - _BACKDATING)
        builder = (
            x509.CertificateBuilder()
            .subject_name(request.content.subject)
            .issuer_name(self._authority.subject)
            .public_key(request.content.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - _BACKDATING)
            .not_valid_after(min(end, self._authority.not_valid_after_utc))
        )
        for extension, critical in self._extensions(request):
            builder = builder.add_extension(extension, critical)
        return builder.sign(self._key, hashes.SHA256())

    def _extensions(self, request: SigningRequest) -> list[tuple[x509.ExtensionType, bool]]:
        """Of those that were asked for, only the names are granted."""
        signs, enciphers = "digital signature" in request.usages, "key encipherment" in request.usages
        extensions: list[tuple[x509.ExtensionType, bool]] = [
            (x509.ExtendedKeyUsage([oid for usage, oid in _PURPOSES.items() if usage in request.usages]), False),
            (x509.BasicConstraints(ca=False, path_length=None), True),
            (x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False),
        ]
        if signs or enciphers:
            extensions.insert(0, (x509.KeyUsage(signs, False, enciphers, *[False] * 6), True))
        if request.alternative_names:
            extensions.append((x509.SubjectAlternativeName(request.alternative_names), not request.content.subject))
        return extensions


def _awaits_signing(obj: Object) -> bool:
    is_answered = "certificate" in obj["status"] or true_condition(obj, "Failed")
    return obj["spec"]["signerName"] in FAULTS_BY_SIGNER and bool(true_condition(obj, "Approved")) and not is_answered

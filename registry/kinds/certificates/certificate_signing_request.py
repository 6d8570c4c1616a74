"""CertificateSigningRequest."""

from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...gocompat.times import human_duration
from ...meta.errors import bad_request
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object, condition_of
from ...meta.rules import each, one_of, present, unique_by
from ...rest.printers import AGE, NAME, Column, age
from ...rest.request import Request
from ...rest.strategy import Strategy, drop
from .encoded import request_fault
from .signers import validate_signer_name
from .status import APPROVED, DENIED, FAILED, ApprovalStrategy, SigningStrategy, any_name

SPEC = Path("spec")
MIN_EXPIRATION_SECONDS = 600

_USAGES = (
    *("any", "cert sign", "client auth", "code signing", "content commitment", "crl sign", "data encipherment"),
    *("decipher only", "digital signature", "email protection", "encipher only", "ipsec end system", "ipsec tunnel"),
    *("ipsec user", "key agreement", "key encipherment", "microsoft sgc", "netscape sgc", "ocsp signing", "s/mime"),
    *("server auth", "signing", "timestamping"),
)


class SigningRequestStrategy(Strategy):
    """Once it is made, only its metadata can be changed here."""

    name_format = staticmethod(any_name)
    reset_fields = FieldSet.of("spec", "status")
    selectable = ("spec.signerName",)
    columns = (NAME, AGE, *map(Column, ("SignerName", "Requestor", "RequestedDuration", "Condition")))

    async def begin_create(self, obj: Object, request: Request) -> None:
        drop(obj["spec"], "username", "uid", "groups", "extra")
        obj["spec"] |= request.user.info()

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        """A create sets the spec, though nobody comes to own it."""
        if old:
            super().discard_reset_fields(obj, old)
        else:
            obj["status"] = {}

    def validate_create(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from self.validate_metadata(obj)
        if fault := request_fault(spec["request"] or ""):
            yield invalid(SPEC / "request", spec["request"], fault)
        yield from present(spec.get("usages"), SPEC / "usages")
        yield from each(spec.get("usages"), SPEC / "usages", lambda usage, path: one_of(usage, path, _USAGES))
        yield from unique_by(spec.get("usages"), SPEC / "usages")
        yield from validate_signer_name(spec["signerName"], SPEC / "signerName")
        if (seconds := spec.get("expirationSeconds", MIN_EXPIRATION_SECONDS)) < MIN_EXPIRATION_SECONDS:
            why = "may not specify a duration less than 600 seconds (10 minutes)"
            yield invalid(SPEC / "expirationSeconds", seconds, why)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata(obj)
        yield from self.validate_metadata_update(obj, old)

    def field_label(self, label: str) -> str:
        if label == "metadata.namespace":
            raise bad_request(f"field label not supported: {label}")
        return super().field_label(label)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        duration = human_duration(spec["expirationSeconds"]) if "expirationSeconds" in spec else "<none>"
        requestor = spec.get("username", "")
        return [obj["metadata"]["name"], age(obj, now), spec["signerName"], requestor, duration, _state(obj)]


def _state(request: Object) -> str:
    verdict = next((kind for kind in (DENIED, APPROVED) if condition_of(request, kind)), "Pending")
    failed = f",{FAILED}" if condition_of(request, FAILED) else ""
    return verdict + failed + (",Issued" if "certificate" in request["status"] else "")


ENDPOINTS = {"": SigningRequestStrategy, "approval": ApprovalStrategy, "status": SigningStrategy}

"""The two writers of a signing request's status: its approver, and its signer."""

from ...fieldmanager.fieldset import FieldSet
from ...gocompat.text import quote
from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.objects import Object, condition_of
from ...meta.rules import present, present_and_one_of, unique_by
from ...rest.strategy import Strategy, set_defaults
from .encoded import certificates_fault

APPROVED, DENIED, FAILED = "Approved", "Denied", "Failed"

_VERDICTS = (APPROVED, DENIED)
_FINAL = (*_VERDICTS, FAILED)
_CONDITIONS = Path("status", "conditions")
_CERTIFICATE = Path("status", "certificate")


def any_name(name: str) -> list[str]:
    """A request's name need only fit in a URL, which the store checks."""
    return []


class ApprovalStrategy(Strategy):
    """Sets conditions, the verdict among them, but never the certificate."""

    name_format = staticmethod(any_name)
    reset_fields = FieldSet.of("spec", "status.certificate")

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        now = self.clock.timestamp()
        for condition in _conditions(obj):
            before = condition_of(old, condition["type"])
            since = before["lastTransitionTime"] if before and before["status"] == condition["status"] else now
            set_defaults(condition, lastUpdateTime=now, lastTransitionTime=since)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from super().validate_update(obj, old)
        for kind in _FINAL:
            if _count(obj, kind) < _count(old, kind):
                yield forbidden(_CONDITIONS, f"updates may not remove a condition of type {quote(kind)}")

    def validate(self, obj: Object) -> Errors:
        verdicts = set()
        for index, condition in enumerate(_conditions(obj)):
            kind, path = condition["type"], _CONDITIONS[index]
            yield from present(kind, path / "type")
            statuses = ("True",) if kind in _FINAL else ("False", "True", "Unknown")
            yield from present_and_one_of(condition["status"], path / "status", statuses)
            if kind in _VERDICTS:
                verdicts.add(kind)
                if len(verdicts) > 1:
                    at = _CONDITIONS if self.features.since("1.34") else path / "type"
                    yield invalid(at, kind, "Approved and Denied conditions are mutually exclusive")
        yield from unique_by(_conditions(obj), _CONDITIONS, "type")


class SigningStrategy(ApprovalStrategy):
    """Sets the certificate, once, and any condition but the verdict."""

    reset_fields = FieldSet.of("spec", "status.conditions")

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        """A signer never owns conditions, and yet may write them."""
        assert old is not None
        obj["spec"] = old["spec"]

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        for kind in _VERDICTS:
            verdict, sent = condition_of(old, kind), condition_of(obj, kind)
            if verdict and sent and _count(obj, kind) == 1:
                sent.clear()
                sent.update(verdict)
        super().prepare_for_update(obj, old)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from super().validate_update(obj, old)
        for kind in _VERDICTS:
            if _count(obj, kind) > _count(old, kind):
                yield forbidden(_CONDITIONS, f"updates may not add a condition of type {quote(kind)}")
        certificate, issued = obj["status"].get("certificate"), old["status"].get("certificate")
        if certificate and certificate != issued and (fault := certificates_fault(certificate)):
            yield invalid(_CERTIFICATE, "<certificate data>", fault)
        if issued and certificate != issued:
            yield forbidden(_CERTIFICATE, "updates may not modify existing certificate content")


def _conditions(request: Object) -> list[Object]:
    return request["status"].get("conditions") or []


def _count(request: Object, kind: str) -> int:
    return sum(condition["type"] == kind for condition in _conditions(request))

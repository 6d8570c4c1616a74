"""What a check has to say."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ...manifests.places import Manifest, Place
from ...registry.meta.objects import Object, dig

Severity = Literal["error", "warning", "note"]  # a note never fails a check


class Finding(NamedTuple):
    severity: Severity
    reason: str
    message: str
    manifest: Manifest | None = None
    field: str = ""
    place: Place | None = None

    @property
    def subject(self) -> str:
        return title_of(self.manifest.obj) if self.manifest else ""


class Report:
    def __init__(self, manifests: list[Manifest]) -> None:
        self.manifests = manifests
        self.skipped_webhooks: dict[str, str] = {}  # with the reasons
        self._findings: dict[Finding, None] = {}  # replicas say the same, which counts once

    def add(self, severity: Severity, reason: str, message: str, manifest: Manifest | None, field: str = "") -> None:
        place = manifest.place_of(field) if manifest else None
        self.extend([Finding(severity, reason, message, manifest, field, place)])

    def extend(self, findings: Iterable[Finding]) -> None:
        self._findings |= dict.fromkeys(findings)

    @property
    def findings(self) -> list[Finding]:
        return sorted(self._findings, key=_position)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self._findings)


def _position(finding: Finding) -> tuple[bool, str, int]:
    place = finding.place
    return (False, place.file, place.line or 0) if place else (True, "", 0)


def name_of(obj: Object) -> str:
    return str(dig(obj, "metadata", "name") or dig(obj, "metadata", "generateName") or "")


def title_of(obj: Object) -> str:
    namespace = dig(obj, "metadata", "namespace")
    return f"{obj['kind']} {f'{namespace}/' if namespace else ''}{name_of(obj)}".rstrip()

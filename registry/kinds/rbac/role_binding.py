"""RoleBinding."""

from typing import Any

from ...auth.rules import GROUP
from ...gocompat.text import quote
from ...meta import errors, names
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...meta.rules import each, formatted_if_set, one_of, present, present_and_formatted
from ...rest.printers import AGE, NAME, Column, age, wide
from ...rest.request import Request
from .base import GrantingStrategy

_SUBJECT_GROUPS = {"ServiceAccount": "", "User": GROUP, "Group": GROUP}
_REFERENCE = Path("roleRef")


class RoleBindingStrategy(GrantingStrategy):
    columns = (NAME, Column("Role"), AGE, wide("Users"), wide("Groups"), wide("ServiceAccounts"))
    role_kinds: tuple[str, ...] = ("Role", "ClusterRole")

    def default(self, obj: Object) -> None:
        obj["roleRef"]["apiGroup"] = obj["roleRef"]["apiGroup"] or GROUP
        for subject in obj.get("subjects") or ():
            if not subject.get("apiGroup") and _SUBJECT_GROUPS.get(subject["kind"]):
                subject["apiGroup"] = GROUP

    def check_author(self, obj: Object, old: Object | None, request: Request) -> None:
        reference = obj["roleRef"]
        if reference["kind"] not in ("Role", "ClusterRole"):
            raise errors.unclassified(f"unsupported role reference kind: {quote(reference['kind'])}")
        if not self.user_may(request, "bind", f"{reference['kind'].lower()}s", reference["name"]):
            rules = self.authorizer.grants.rules_of(reference, request.namespace)
            if rules is None:
                raise errors.not_found(self.resource.qualified, reference["name"])
            self.refuse_escalation(obj, request, rules)

    def validate(self, obj: Object) -> Errors:
        reference = obj["roleRef"]
        yield from one_of(reference["apiGroup"], _REFERENCE / "apiGroup", [GROUP])
        yield from one_of(reference["kind"], _REFERENCE / "kind", self.role_kinds)
        yield from present_and_formatted(reference["name"], _REFERENCE / "name", names.path_segment)
        yield from each(obj.get("subjects"), Path("subjects"), self._validate_subject)

    def _validate_subject(self, subject: Object, path: Path) -> Errors:
        kind = subject["kind"]
        yield from present(subject["name"], path / "name")
        yield from one_of(kind, path / "kind", _SUBJECT_GROUPS)
        if kind == "ServiceAccount":
            yield from formatted_if_set(subject["name"], path / "name", names.dns_subdomain)
        if kind in _SUBJECT_GROUPS:
            yield from one_of(subject.get("apiGroup", ""), path / "apiGroup", [_SUBJECT_GROUPS[kind]])
        if kind == "ServiceAccount" and not self.resource.namespaced:
            yield from present(subject.get("namespace"), path / "namespace")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from super().validate_update(obj, old)
        if obj["roleRef"] != old["roleRef"]:
            shown = dict(zip(("APIGroup", "Kind", "Name"), obj["roleRef"].values(), strict=True))
            yield invalid(_REFERENCE, shown, "cannot change roleRef")

    def cells(self, obj: Object, now: float) -> list[Any]:
        subjects: dict[str, list[str]] = {"User": [], "Group": [], "ServiceAccount": []}
        for subject in obj.get("subjects", ()):
            prefix = f"{subject.get('namespace', '')}/" if subject["kind"] == "ServiceAccount" else ""
            subjects[subject["kind"]].append(prefix + subject["name"])
        role = "{kind}/{name}".format_map(obj["roleRef"])
        return [obj["metadata"]["name"], role, age(obj, now), *map(", ".join, subjects.values())]


ENDPOINTS = {"": RoleBindingStrategy}

"""Role."""

from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...meta.rules import each, present
from ...rest.request import Request
from .base import GrantingStrategy


class RoleStrategy(GrantingStrategy):
    def check_author(self, obj: Object, old: Object | None, request: Request) -> None:
        if not self.user_may(request, "escalate", self.resource.plural, request.name):
            self.check_holds(obj, old, request)

    def check_holds(self, obj: Object, old: Object | None, request: Request) -> None:
        self.refuse_escalation(obj, request, obj.get("rules") or [])

    def validate(self, obj: Object) -> Errors:
        yield from each(obj.get("rules"), Path("rules"), self._validate_rule)

    def _validate_rule(self, rule: Object, path: Path) -> Errors:
        yield from present(rule.get("verbs"), path / "verbs", "verbs must contain at least one value")
        if not (urls := rule.get("nonResourceURLs")):
            for name, noun in (("apiGroups", "api group"), ("resources", "resource")):
                yield from present(rule.get(name), path / name, f"resource rules must supply at least one {noun}")
            return
        path /= "nonResourceURLs"
        if self.resource.namespaced:
            yield invalid(path, urls, "namespaced rules cannot apply to non-resource URLs")
        if rule.get("apiGroups") or rule.get("resources") or rule.get("resourceNames"):
            yield invalid(path, urls, "rules cannot apply to both regular resources and non-resource URLs")


ENDPOINTS = {"": RoleStrategy}

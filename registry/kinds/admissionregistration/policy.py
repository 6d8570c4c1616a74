"""What both kinds of policy have in common."""

from typing import Any

from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object, split_api_version
from ...meta.rules import one_of, present
from ...meta.users import User
from ...rest.printers import age
from ...rest.strategy import set_defaults
from .base import ParameterizedStrategy
from .matching import FAILURE_POLICIES, default_matching, validate_match_resources
from .parameters import policy_refusal

_SPEC = Path("spec")


class PolicyStrategy(ParameterizedStrategy):
    guarded = ("paramKind",)
    counted: str  # the list of the spec whose length a table shows

    def default(self, obj: Object) -> None:
        set_defaults(obj["spec"], failurePolicy="Fail")
        default_matching(obj["spec"].get("matchConstraints"))

    def refusal(self, user: User, spec: Object) -> str:
        return policy_refusal(self.lookups, user, spec["paramKind"])

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from one_of(spec["failurePolicy"], _SPEC / "failurePolicy", FAILURE_POLICIES)
        if (kind := spec.get("paramKind")) is not None:
            yield from _validate_api_version(kind.get("apiVersion", ""), _SPEC / "paramKind" / "apiVersion")
            yield from _validate_kind(kind.get("kind", ""), _SPEC / "paramKind" / "kind")
        if (match := spec.get("matchConstraints")) is None:
            yield required(_SPEC / "matchConstraints")
        else:
            yield from validate_match_resources(match, _SPEC / "matchConstraints")
            yield from present(match.get("resourceRules"), _SPEC / "matchConstraints" / "resourceRules")

    def cells(self, obj: Object, now: float) -> list[Any]:
        kind = obj["spec"].get("paramKind")
        shown = f"{kind['apiVersion']}/{kind['kind']}" if kind else "<unset>"
        return [obj["metadata"]["name"], len(obj["spec"].get(self.counted, ())), shown, age(obj, now)]


def _validate_api_version(text: str, path: Path) -> Errors:
    group, version = split_api_version(text)
    if not text:
        yield required(path)
    elif "/" in group:
        yield invalid(path, text, f"unexpected GroupVersion string: {text}")
    else:
        if group and (faults := names.dns_subdomain(group)):
            yield invalid(path, group, ",".join(faults))
        if not version:
            yield invalid(path, text, "version must be specified")
        elif faults := names.dns_1035_label(version):
            yield invalid(path, version, ",".join(faults))


def _validate_kind(kind: str, path: Path) -> Errors:
    if not kind:
        yield required(path)
    elif faults := names.dns_1035_label(kind.lower()):
        yield invalid(path, kind, f"may have mixed case, but should otherwise match: {','.join(faults)}")

"""What mutating policies and their bindings have in common: their versions, and that nothing mutates a delete."""

from functools import cached_property

from ...admission.dynamic.plugin import GROUP
from ...meta.field import Errors, Path
from ...meta.objects import Object, dig
from ...meta.rules import one_of
from ...rest.strategy import Strategy, set_defaults
from ...schema.scheme import Conversion

_V1, _BETA, _ALPHA = (f"{GROUP}/{version}" for version in ("v1", "v1beta1", "v1alpha1"))


class _Earlier(Conversion):
    """It has the same fields, and the strategy knows its defaults."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy

    def default(self, obj: Object) -> None:
        self._strategy.default(obj)


class MutatingVersions(Strategy):
    """The newest version that this Kubernetes has is the stored one."""

    @cached_property
    def _versions(self) -> list[str]:
        return [each for each in (_V1, _BETA, _ALPHA) if self.resource.table.kind_name(each, self.resource.kind)]

    @cached_property
    def stored_version(self) -> str:  # type: ignore[override]
        return self._versions[0]

    @cached_property
    def conversions(self) -> dict[str, Conversion]:  # type: ignore[override]
        return {version: _Earlier(self) for version in self._versions[1:]}

    def default(self, obj: Object) -> None:
        super().default(obj)
        if obj["apiVersion"] == _ALPHA and "paramRef" in obj["spec"]:
            set_defaults(obj["spec"]["paramRef"], parameterNotFoundAction="Deny")


def validate_operations(spec: Object, field: str) -> Errors:
    path = Path("spec", field, "resourceRules", "operations")
    for rule in dig(spec, field, "resourceRules") or ():
        for operation in rule.get("operations") or ():
            yield from one_of(operation, path, ("*", "CONNECT", "CREATE", "UPDATE"))

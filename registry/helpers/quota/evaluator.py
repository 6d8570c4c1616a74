"""How the objects of one resource count against quotas."""

from collections.abc import Iterable

from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...meta.selectors import Requirement
from ..pod_resources import Amounts

ONE = Quantity.from_int(1)
_OPERATORS = {"In": "in", "NotIn": "notin", "Exists": "exists", "DoesNotExist": "!"}


class Evaluator:
    """By itself it only counts objects, and so never needs to look at one."""

    reads_objects = False

    def __init__(self, resource: str, *aliases: str) -> None:
        self.resource = resource
        self.count = dict.fromkeys((f"count/{resource}", *aliases), ONE)

    def tracks(self, name: str) -> bool:
        """Whether this key of a quota's `hard` is about this resource."""
        return name in self.count

    def charges(self, subresource: str, obj: Object, old: Object | None) -> bool:
        """Whether admission looks at such a write."""
        return not subresource and (old is None or self.reads_objects)

    def usage(self, obj: Object, now: float) -> Amounts:
        return self.count

    def unspecified(self, obj: Object, names: list[str]) -> str:
        """What the object must state, and does not, for these keys to be counted."""
        return ""

    def in_scope(self, obj: Object, scope: Object) -> bool:
        return False

    def falls_under(self, quota: Object, obj: Object) -> bool:
        spec = quota["spec"]
        scopes = [{"scopeName": name, "operator": "Exists"} for name in spec.get("scopes", ())]
        scopes += spec.get("scopeSelector", {}).get("matchExpressions", ())
        return all(self.in_scope(obj, scope) for scope in scopes)


def selects(scope: Object, names: Iterable[str | None]) -> bool:
    """Whether a scope's expression holds for one of the classes that an object names, or for none at all."""
    requirement = Requirement("", _OPERATORS[scope["operator"]], tuple(scope.get("values", ())))
    named = [name for name in names if name]
    return any(map(requirement.holds, named)) if named else requirement.holds(None)

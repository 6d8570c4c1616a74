"""ClusterRole."""

from ...auth.escalation import EVERYTHING
from ...meta.field import Errors, Path, invalid
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object, dig
from ...meta.rules import each, present
from ...rest.request import Request
from .role import RoleStrategy

_SELECTORS = ("aggregationRule", "clusterRoleSelectors")


class ClusterRoleStrategy(RoleStrategy):
    def check_holds(self, obj: Object, old: Object | None, request: Request) -> None:
        super().check_holds(obj, old, request)
        if dig(obj, *_SELECTORS) or dig(old, *_SELECTORS):  # they could gather any rule at all
            why = "must have cluster-admin privileges to use the aggregationRule"
            self.refuse_escalation(obj, request, EVERYTHING, why)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        if obj.get("aggregationRule") is not None:
            selectors, path = dig(obj, *_SELECTORS), Path(*_SELECTORS)
            yield from present(
                selectors, path, "at least one clusterRoleSelector required if aggregationRule is non-nil"
            )
            yield from each(selectors, path, _validate_selector)


def _validate_selector(selector: Object, path: Path) -> Errors:
    if errors := list(validate_label_selector(selector, path)):
        yield from errors
        yield invalid(path, None, "invalid label selector.")


ENDPOINTS = {"": ClusterRoleStrategy}

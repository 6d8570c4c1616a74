"""What follows from a violation, which may differ from one enforcement point to the next."""

from collections.abc import Iterable

from ...gocompat.text import plain, quote
from ..errors import RuleError
from ..model import Model

WEBHOOK, AUDIT, GATOR = "validation.gatekeeper.sh", "audit.gatekeeper.sh", "gator.gatekeeper.sh"
_POINTS = [WEBHOOK, AUDIT, GATOR, "vap.k8s.io"]
_PLAIN = ["deny", "dryrun", "warn"]


class Point(Model):
    name: str = ""


class ScopedAction(Model):
    action: str = ""
    enforcement_points: list[Point] = []


class Actions(Model):
    enforcement_action: str = ""
    scoped_enforcement_actions: list[ScopedAction] | None = None

    @property
    def action(self) -> str:
        return self.enforcement_action or "deny"

    def scoped_at(self, point: str) -> tuple[str, ...]:
        entries = (self.scoped_enforcement_actions or []) if self.action == "scoped" else []
        listed = (each.action for each in entries if any(at.name in (point, "*") for at in each.enforcement_points))
        return tuple(dict.fromkeys(listed))

    def check(self) -> None:
        if self.action == "scoped":
            if self.scoped_enforcement_actions is None:
                raise RuleError("error fetching scopedEnforcementActions: scopedEnforcementActions is required")
            if faults := "\n".join(_scoped_faults(self.scoped_enforcement_actions)):
                raise RuleError(faults)
        elif self.action not in _PLAIN:
            raise RuleError(_unrecognized(quote(self.action), [*_PLAIN, "scoped"]))


def _scoped_faults(entries: list[ScopedAction]) -> Iterable[str]:
    points = (point.name for entry in entries for point in entry.enforcement_points or [Point()])
    if unknown := [name for name in points if name not in (*_POINTS, "*")]:
        yield (
            "unrecognized enforcement points: constraint will not be enforced for enforcement points "
            f"{plain(unknown)}, supported enforcement points are {plain(_POINTS)}"
        )
    if unknown := [entry.action for entry in entries if entry.action not in _PLAIN]:
        yield _unrecognized(plain(unknown), _PLAIN)


def _unrecognized(given: str, supported: list[str]) -> str:
    return f"unrecognized enforcementAction: {given} is not within the supported list {plain(supported)}"

"""Probes and lifecycle hooks."""

from ...meta import names
from ...meta.field import Errors, FieldError, Path, invalid
from ...meta.objects import Object
from ...meta.rules import chosen, exactly_one_of, formatted, non_negative, one_of, port_number_or_name, remembered
from .defaults import HOOKS, PROBES
from .fields import require

_ACTIONS = ("exec", "httpGet", "tcpSocket", "grpc", "sleep")
_COUNTS = ("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
_GRACE = "terminationGracePeriodSeconds"


def validate_hooks_and_probes(container: Object, path: Path, grace: int) -> list[FieldError]:
    errors: list[FieldError] = []
    if lifecycle := container.get("lifecycle"):
        for hook in chosen(lifecycle, HOOKS):
            errors += _validate_handler(lifecycle[hook], path / "lifecycle" / hook, grace)
    for name in PROBES:
        if name in container:
            errors += _validate_probe(container[name], path / name, grace, name == "readinessProbe")
    return errors


@remembered
def _validate_probe(probe: Object, path: Path, grace: int, for_readiness: bool) -> Errors:
    yield from _validate_handler(probe, path, grace)
    for name in _COUNTS:
        if probe.get(name, 0) < 0:
            yield from non_negative(probe[name], path / name)
    if probe.get(_GRACE, 1) <= 0:
        yield invalid(path / _GRACE, probe[_GRACE], "must be greater than 0")
    if not for_readiness and probe["successThreshold"] != 1:
        yield invalid(path / "successThreshold", probe["successThreshold"], "must be 1")
    if for_readiness and _GRACE in probe:
        yield invalid(path / _GRACE, probe[_GRACE], "must not be set for readinessProbes")


def _validate_handler(handler: Object, path: Path, grace: int) -> Errors:
    actions = chosen(handler, _ACTIONS)
    for action in actions[:1]:
        yield from _validate_action(action, handler[action], path / action, grace)
    if len(actions) != 1:
        none, several = "must specify a handler type", "may not specify more than 1 handler type"
        yield from exactly_one_of(handler, path, _ACTIONS, none=none, several=several)


def _validate_action(kind: str, action: Object, path: Path, grace: int) -> Errors:
    if kind == "exec":
        yield from require(action, path, "command")
    elif kind != "sleep":
        yield from port_number_or_name(action["port"], path / "port")
        yield from one_of(action.get("scheme"), path / "scheme", ("HTTP", "HTTPS"))
        for header in action.get("httpHeaders", ()):
            yield from formatted(header["name"], path / "httpHeaders", names.http_header)
    elif not 0 <= action["seconds"] <= grace:
        yield invalid(path, action["seconds"], f"must be non-negative and less than {_GRACE} ({grace})")

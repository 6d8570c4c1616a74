"""What a claim asks for: its requests, the constraints among them, and their configuration."""

from collections.abc import Iterator
from functools import partial

from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import each, formatted, formatted_if_set, one_of, present_and_formatted
from ...rest.strategy import set_defaults
from ...versions.features import Features
from .common import limited_list, limited_set, validate_attribute_name, validate_configuration, validate_selectors

MAX_ALTERNATIVES = 8

_ONE_FORM = "exactly one of `exactly` or `firstAvailable` is required"
_ONE_ATTRIBUTE = 'exactly one of "matchAttribute" or "distinctAttribute" is required, but multiple fields are set'
_NO_SUCH_REQUEST = (
    "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'"
)


def demands(devices: Object) -> Iterator[Object]:
    """The exact requests and the alternatives, which have the same fields."""
    for request in devices.get("requests") or ():
        if "exactly" in request:
            yield request["exactly"]
        yield from request.get("firstAvailable") or ()


def default_requests(devices: Object) -> None:
    for demand in demands(devices):
        default_demand(demand)


def default_demand(demand: Object) -> None:
    if demand.setdefault("allocationMode", "ExactCount") == "ExactCount":
        set_defaults(demand, count=1)
    default_tolerations(demand)


def default_tolerations(holder: Object) -> None:
    for toleration in holder.get("tolerations") or ():
        set_defaults(toleration, operator="Equal")


class RequestNames:
    """Validates what refers to the requests of one claim, by `request` or `request/alternative`."""

    def __init__(self, devices: Object, features: Features) -> None:
        self.features = features
        self._known: set[str] = set()
        for request in devices.get("requests") or ():
            alternatives = (f"{request['name']}/{other['name']}" for other in request.get("firstAvailable") or ())
            self._known.update((request["name"], *alternatives))

    def validate(self, name: str, path: Path) -> Errors:
        parts = name.split("/")
        for part in parts if len(parts) <= 2 else ():
            yield from formatted(part, path, names.dns_label)
        if name not in self._known or len(parts) > 2:
            yield invalid(path, name, _NO_SUCH_REQUEST)

    def validate_configuration(self, config: Object, path: Path) -> Errors:
        yield from self._validate_list(config.get("requests"), path / "requests")
        yield from validate_configuration(config, path)

    def validate_constraint(self, constraint: Object, path: Path) -> Errors:
        yield from self._validate_list(constraint.get("requests"), path / "requests")
        field = next((name for name in ("matchAttribute", "distinctAttribute") if name in constraint), None)
        if field is None:
            may_be_distinct = self.features.on("DRAConsumableCapacity")
            yield required(path, _ONE_ATTRIBUTE) if may_be_distinct else required(path / "matchAttribute")
            return
        yield from validate_attribute_name(name := constraint[field], path / field, self.features)
        if "/" not in name and self.features.since("1.35"):
            yield invalid(path / field, name, "a fully qualified name must be a domain and a name separated by a slash")
        elif name and "/" not in name:
            yield invalid(path / field, name, "must include a domain")

    def _validate_list(self, listed: list[str] | None, path: Path) -> Errors:
        return limited_set(listed, path, self.validate, self.features)


def validate_requests(devices: Object, path: Path, features: Features) -> Errors:
    known, validate_request = RequestNames(devices, features), partial(_validate_request, features=features)
    yield from limited_set(devices.get("requests"), path / "requests", validate_request, features, key="name")
    yield from limited_list(devices.get("constraints"), path / "constraints", known.validate_constraint, features)
    yield from limited_list(devices.get("config"), path / "config", known.validate_configuration, features)


def _validate_request(request: Object, path: Path, features: Features) -> Errors:
    exactly, alternatives = request.get("exactly"), request.get("firstAvailable")
    yield from formatted(request["name"], path / "name", names.dns_label)
    if not (exactly and alternatives and features.since("1.35")):
        rule = partial(_validate_alternative, features=features)
        yield from limited_set(alternatives, path / "firstAvailable", rule, features, MAX_ALTERNATIVES, key="name")
        yield from _validate_demand(exactly, path / "exactly", features) if exactly else ()
    if exactly and alternatives:
        yield invalid(path, None, f"{_ONE_FORM}, but multiple fields are set")
    elif not exactly and not alternatives:
        yield required(path, _ONE_FORM)


def _validate_alternative(alternative: Object, path: Path, features: Features) -> Errors:
    yield from formatted(alternative["name"], path / "name", names.dns_label)
    yield from _validate_demand(alternative, path, features)


def _validate_demand(demand: Object, path: Path, features: Features) -> Errors:
    mode, count = demand.get("allocationMode", ""), demand.get("count", 0)
    yield from present_and_formatted(demand["deviceClassName"], path / "deviceClassName", names.dns_subdomain)
    yield from validate_selectors(demand, path, features)
    yield from one_of(mode, path / "allocationMode", ("All", "ExactCount"))
    if mode == "All" and count:
        yield invalid(path / "count", count, "must not be specified when allocationMode is 'All'")
    elif mode == "ExactCount" and count <= 0:
        yield invalid(path / "count", count, "must be greater than zero")
    yield from each(demand.get("tolerations"), path / "tolerations", partial(_validate_toleration, features=features))


def _validate_toleration(toleration: Object, path: Path, features: Features) -> Errors:
    operator, value = toleration["operator"], toleration.get("value")
    yield from formatted_if_set(toleration.get("key"), path / "key", names.qualified_name)
    yield from one_of(operator, path / "operator", ("Equal", "Exists"))
    if operator == "Equal":
        yield from formatted_if_set(value, path / "value", names.label_value)
    elif operator == "Exists" and value:
        yield invalid(path / "value", value, "must be empty for operator `Exists`")
    yield from one_of(toleration.get("effect"), path / "effect", taint_effects(features))


def taint_effects(features: Features) -> tuple[str, ...]:
    return ("NoExecute", "NoSchedule", "None") if features.since("1.35") else ("NoExecute", "NoSchedule")

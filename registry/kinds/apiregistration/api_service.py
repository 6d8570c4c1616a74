"""APIService. A local one is always available; the aggregator reports on one that names a Service."""

from functools import partial
from typing import Any

from ...bootstrap.api_services import LOCAL
from ...fieldmanager.fieldset import FieldSet
from ...gocompat.text import quote
from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.metadata import validate_metadata
from ...meta.objects import Object, condition_of
from ...meta.rules import each, formatted, formatted_if_set, one_of, port_number, present
from ...rest.client import server_client
from ...rest.printers import AGE, NAME, Column, age
from ...rest.self_reporting import SelfReportingStore, lacks_condition
from ...rest.strategy import Strategy, keep_metadata, set_defaults

SPEC = Path("spec")

_INSECURE = "insecureSkipTLSVerify"


class ApiServiceStore(SelfReportingStore):
    async def report(self, name: str) -> None:
        service = self.informer(self.resource.storage).get("", name)
        if service is None or "service" in service["spec"] or not lacks_condition(service, LOCAL):
            return
        others = [found for found in service["status"].get("conditions", ()) if found["type"] != LOCAL["type"]]
        conditions = [*others, LOCAL | {"lastTransitionTime": self.clock.timestamp()}]
        await server_client(self.catalog).update(
            self.resource, service | {"status": {"conditions": conditions}}, "status"
        )


class ApiServiceStrategy(Strategy):
    standard_finalizers_only = False
    allow_unconditional_update = False
    reset_fields = FieldSet.of("status")
    columns = (NAME, Column("Service"), Column("Available"), AGE)

    def default(self, obj: Object) -> None:
        if "service" in obj["spec"]:
            set_defaults(obj["spec"]["service"], port=443)

    def prepare_for_create(self, obj: Object) -> None:
        if "service" not in obj["spec"]:
            obj["status"] = {"conditions": [LOCAL | {"lastTransitionTime": self.clock.timestamp()}]}

    def validate_metadata(self, obj: Object) -> Errors:
        expected = f"{obj['spec'].get('version', '')}.{obj['spec'].get('group', '')}"
        yield from validate_metadata(obj["metadata"], partial(_exactly, expected), namespaced=False)

    def validate(self, obj: Object) -> Errors:
        spec, version = obj["spec"], obj["spec"].get("version", "")
        if not spec.get("group") and version != "v1":
            yield required(SPEC / "group", "only v1 may have an empty group and it better be legacy kube")
        yield from formatted_if_set(spec.get("group"), SPEC / "group", names.dns_subdomain)
        yield from formatted(version, SPEC / "version", names.dns_1035_label)
        for name, limit in (("groupPriorityMinimum", 20_000), ("versionPriority", 1000)):
            if not 0 < spec[name] <= limit:
                yield invalid(SPEC / name, spec[name], f"must be positive and less than {limit}")
        yield from _validate_remote(spec) if "service" in spec else _validate_local(spec)

    def cells(self, obj: Object, now: float) -> list[Any]:
        service, available = obj["spec"].get("service"), condition_of(obj, "Available") or {"status": "Unknown"}
        why = f" ({available['reason']})" if available["status"] != "True" and "reason" in available else ""
        where = "{namespace}/{name}".format_map(service) if service else "Local"
        return [obj["metadata"]["name"], where, available["status"] + why, age(obj, now)]


class ApiServiceStatusStrategy(Strategy):
    standard_finalizers_only = False
    allow_unconditional_update = False
    reset_fields = FieldSet.of("metadata", "spec")

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        assert old is not None
        obj["spec"] = old["spec"]
        keep_metadata(obj, old)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from each(
            obj["status"].get("conditions"),
            Path("status", "conditions"),
            lambda condition, path: one_of(condition["status"], path / "status", ("True", "False", "Unknown")),
        )


def _exactly(expected: str, name: str) -> list[str]:
    other = [] if name == expected else [f'must be `spec.version+"."+spec.group`: {quote(expected)}']
    return names.path_segment(name) or other


def _validate_local(spec: Object) -> Errors:
    if bundle := spec.get("caBundle"):
        size = len(bundle.rstrip("=")) * 3 // 4
        yield invalid(SPEC / "caBundle", f"{size} bytes", "local APIServices may not have a caBundle")
    if spec.get(_INSECURE):
        yield invalid(SPEC / _INSECURE, True, f"local APIServices may not have {_INSECURE}")


def _validate_remote(spec: Object) -> Errors:
    service, path = spec["service"], SPEC / "service"
    for name in ("namespace", "name"):
        yield from present(service.get(name), path / name)
    for error in port_number(service["port"], path / "port"):
        yield invalid(error.path, error.value, f"port is not valid: {error.detail}")
    if spec.get(_INSECURE) and spec.get("caBundle"):
        yield invalid(SPEC / _INSECURE, True, "may not be true if caBundle is present")


ENDPOINTS = {"": ApiServiceStrategy, "status": ApiServiceStatusStrategy}
STORE = ApiServiceStore

"""Random input for a running server. A target is made from a client of a cluster that has no controllers."""

import inspect
from urllib.parse import quote

from kubesim.server.control.api.groups import ControlApi
from kubesim.server.control.rules import ChaosRule, FaultRule

from .. import constraints
from ..definitions import DEFINITIONS, array, definition, fields, gizmo, keyed, version
from ..objects import widget, widget_definition
from ..programs import require
from .kinds import TABLE, Kinds
from .texts import NUMBERS, slipped
from .tools import altered
from .wire import SCALARS, any_json

PATHS = ["/api/v1/namespaces/default/services/kubernetes/status", "/apis/apps/v1/deployments", "/api/v1/namespaces"]
PATHS += ["/apis/apps/v1", "/openapi/v3/apis/batch/v1", "/readyz/ping", "/api/v1/namespaces/default/pods/a/log"]
OPTIONS = ["limit", "continue", "labelSelector", "fieldSelector", "resourceVersionMatch", "timeout", "timeoutSeconds"]
OPTIONS += ["includeObject", "pretty", "tailLines", "sinceTime", "fieldValidation", "gracePeriodSeconds", "exclude"]
HEADERS = {
    "Accept": [TABLE["Accept"], "application/yaml;q=0.5, */*"],
    "Content-Type": ["application/json; charset=utf-8", "application/apply-patch+yaml"],
    "Impersonate-User": ["system:serviceaccount:default:a"],
    "Impersonate-Extra-a%2fb": ["c"],
    "Authorization": ["Bearer e30.e30.e30", "Bearer eyJhbGciOiJFUzI1NiJ9.eyJpc3MiOjF9.AA"],
    "User-Agent": ["kubectl/v1.34.0 (linux/amd64)"],
}


def answered(reply, *sent):
    assert reply.code < 500 or "kubesim failed" not in str(reply.body), (reply.body, *sent)
    return reply


class Requests:
    """Paths, queries and headers."""

    def __init__(self, api):
        self._api = api

    def try_one(self, rng):
        path = "/" + quote(slipped(rng, PATHS, [*"/.%:", "//", "..", "%2F", "%00", "%ff"]).lstrip("/"), safe="/%:")
        query = {name: rng.choice([*SCALARS, *NUMBERS, "a=b"]) for name in rng.sample(OPTIONS, rng.randrange(3))}
        names = rng.sample(list(HEADERS), rng.randrange(3))
        values = (slipped(rng, HEADERS[name], [*';=,:/.*" ', "nan", "\u00e9"]) for name in names)
        headers = {
            name: bytes(byte for byte in value.encode() if byte >= 32)
            for name, value in zip(names, values, strict=True)
        }
        method, body = rng.choice([("GET", None), ("GET", None), ("POST", "{}"), ("PATCH", "{}"), ("OPTIONS", None)])
        answered(self._api.request(method, path, body, headers=headers, dryRun="All", **query), path, query, headers)


class Controls:
    """The arguments of `POST /kubesim/NAME`."""

    def __init__(self, api):
        self._api = api
        methods = inspect.getmembers(ControlApi, inspect.iscoroutinefunction)
        self._arguments = {name: list(inspect.signature(method).parameters)[1:] for name, method in methods}
        self._arguments |= {"fail": list(FaultRule.model_fields), "chaos": list(ChaosRule.model_fields)}
        del self._arguments["snapshot"]  # it has none
        self._arguments["trace"] = ["title", "show_secrets"]

    def try_one(self, rng):
        control, names = rng.choice(list(self._arguments.items()))
        likely = ["pods", "default", "Running", "create", "a", "a=b", "[", "100m", 1, 500]
        chosen = (name for index, name in enumerate(names) if rng.random() < (0.9 if index < 2 else 0.2))
        arguments = {name: rng.choice(likely) if rng.random() < 0.6 else any_json(rng, 1) for name in chosen}
        answered(self._api.post(f"/kubesim/{control}", arguments), control, arguments)
        self._api.post("/kubesim/clear_faults", {}).ok()


class Definitions:
    """Changed schemas as dry runs, and changed objects of one that is stored."""

    def __init__(self, api):
        rules = {
            "x-kubernetes-validations": [{"rule": "self.size < 9", "fieldPath": ".size", "messageExpression": "'a'"}]
        }
        spec = rules | fields(
            size={"type": "integer", "minimum": 1, "multipleOf": 1, "default": 2},
            name={"type": "string", "pattern": "^a", "format": "hostname", "enum": ["a"], "nullable": True},
            ports=keyed(fields(port={"x-kubernetes-int-or-string": True}), "port"),
            tags=array({"type": "number"}, maxItems=3) | {"x-kubernetes-list-type": "set"},
            more={"type": "object", "additionalProperties": {"type": "boolean"}, "oneOf": [{"required": ["a"]}]},
        )
        columns = [{"name": "Size", "type": "integer", "jsonPath": ".spec.size"}]
        self._api, self._definition = api, definition(version(spec=spec, additionalPrinterColumns=columns))
        api.post(DEFINITIONS, self._definition).ok()
        api.post("/kubesim/settle", {}).ok()

    def try_one(self, rng):
        spec = {"size": 3, "name": "a", "ports": [{"port": 1}], "tags": [1.5], "more": {"a": True}}
        obj, objects = altered(rng, gizmo(spec)), "/apis/example.com/v1/namespaces/default/gizmos"
        answered(self._api.post(objects, obj, dryRun="All", headers=TABLE), obj)
        answered(self._api.apply(f"{objects}/one", obj, "fuzz", dryRun="All"), obj)
        versions = self._definition["spec"]["versions"]
        schema = versions[0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
        change = rng.choice([[version(spec=altered(rng, schema))], altered(rng, versions)])
        path = f"{DEFINITIONS}/gizmos.example.com"
        answered(self._api.patch(path, {"spec": {"versions": change}}, dryRun="All"), change)


class Rego:
    """The policy returns a part of its input as its violations, so that both ways are tried."""

    def __init__(self, api):
        require("opa")
        rego = "package echo\nviolation[each] { each := input.review.object.spec.violations[_] }"
        self._api = api
        for path, obj in {
            DEFINITIONS: widget_definition(),
            "/apis/templates.gatekeeper.sh/v1/constrainttemplates": constraints.template("Echo", rego=rego),
            "/apis/constraints.gatekeeper.sh/v1beta1/echo": constraints.constraint(kind="Echo", of="Widget"),
        }.items():
            api.post(path, obj).ok()
            api.post("/kubesim/settle", {}).ok()

    def try_one(self, rng):
        violations = [{"msg": "known", "details": any_json(rng)}, altered(rng, {"msg": "a", "details": {}})]
        obj = widget("one", violations=violations)
        reply = answered(self._api.post("/apis/example.com/v1/namespaces/default/widgets", obj, dryRun="All"), obj)
        assert "known" in reply["message"] or "msg must be a string" in reply["message"], (reply.body, obj)


TARGETS = {target.__name__.lower(): target for target in (Kinds, Requests, Controls, Definitions, Rego)}

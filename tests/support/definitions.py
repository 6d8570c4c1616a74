"""Builders for CustomResourceDefinitions and their objects."""

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
STRING, INTEGER, NUMBER = ({"type": name} for name in ("string", "integer", "number"))
PRESERVED = {"x-kubernetes-preserve-unknown-fields": True}
FREE_OBJECT = {"type": "object"} | PRESERVED
EMBEDDED = {"type": "object", "x-kubernetes-embedded-resource": True}


def fields(**properties):
    return {"type": "object", "properties": properties}


def array(items, **keywords):
    return {"type": "array", "items": items, **keywords}


def keyed(items, key):
    return array(items | {"required": [key]}) | {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key]}


def version(name="v1", spec=FREE_OBJECT, status=FREE_OBJECT, **more):
    schema = {"openAPIV3Schema": fields(spec=spec, status=status)}
    return {"name": name, "served": True, "storage": name == "v1", "schema": schema, **more}


def definition(*versions, group="example.com", names=None, **spec):
    names = {"plural": "gizmos", "kind": "Gizmo", **(names or {})}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [*versions] or [version()], **spec},
    }


def gizmo(spec=None, name="one", api_version="example.com/v1", **metadata):
    return {"apiVersion": api_version, "kind": "Gizmo", "metadata": {"name": name, **metadata}, "spec": spec or {}}


def conditions_of(crd):
    return {found["type"]: (found["status"], found["reason"]) for found in crd["status"]["conditions"]}


class Gizmos:
    """One version of the kind, in a group that is named after the client's namespace."""

    def __init__(self, api, served="v1"):
        self.api = api
        self.group = f"{api.ns}.example.com"
        self.api_version = f"{self.group}/{served}"
        self.definition = f"{DEFINITIONS}/gizmos.{self.group}"
        self.path = f"/apis/{self.api_version}/namespaces/{api.ns}/gizmos"
        self.one = f"{self.path}/one"

    @classmethod
    def install(cls, api, *versions, **spec):
        gizmos = cls(api)
        api.post(DEFINITIONS, definition(*versions, group=gizmos.group, **spec)).ok()
        return gizmos

    def redefine(self, *versions):
        self.api.patch(self.definition, {"spec": {"versions": versions}}).ok()

    def create(self, spec=None, name="one", **metadata):
        return self.api.post(self.path, gizmo(spec, name, self.api_version, **metadata))

    def change(self, spec):
        return self.api.patch(self.one, {"spec": spec})

    def apply(self, manager, spec):
        return self.api.apply(self.one, gizmo(spec, api_version=self.api_version), manager)

    def names(self, **query):
        return [item["metadata"]["name"] for item in self.api.get(self.path, **query).ok()["items"]]

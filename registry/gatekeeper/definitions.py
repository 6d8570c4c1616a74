"""The definitions that Gatekeeper's kinds are served from. They are never stored."""

from functools import cache

from ..meta.objects import Object
from .kinds import Kind

TEXT: Object = {"type": "string"}
FLAG: Object = {"type": "boolean"}
ANYTHING: Object = {"x-kubernetes-preserve-unknown-fields": True}
PATTERN = TEXT | {"pattern": r"^\*?[-:a-z0-9]*\*?$"}


def _map(*required: str, **properties: Object) -> Object:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _list(items: Object = TEXT) -> Object:
    return {"type": "array", "items": items}


def _one_of(*words: str) -> Object:
    return TEXT | {"enum": list(words)}


SELECTOR = _map(
    matchLabels={"type": "object", "additionalProperties": TEXT},
    matchExpressions=_list(_map("key", "operator", key=TEXT, operator=TEXT, values=_list())),
) | {"x-kubernetes-map-type": "atomic"}
MATCH = _map(
    kinds=_list(_map(apiGroups=_list(), kinds=_list())),
    scope=TEXT,
    namespaces=_list(PATTERN),
    excludedNamespaces=_list(PATTERN),
    labelSelector=SELECTOR,
    namespaceSelector=SELECTOR,
    name=PATTERN,
    source=_one_of("All", "Generated", "Original"),
)
ASSIGN = _map(
    value=ANYTHING,
    fromMetadata=_map(field=TEXT),
    externalData=_map(
        "provider",
        provider=TEXT,
        dataSource=_one_of("ValueAtLocation", "Username") | {"default": "ValueAtLocation"},
        failurePolicy=_one_of("UseDefault", "Ignore", "Fail") | {"default": "Fail"},
        default=TEXT,
    ),
)
LISTED_KINDS = {"groups": _list(), "versions": _list(), "kinds": _list()}


def _bound(**parameters: Object) -> Object:
    path_tests = _list(_map(subPath=TEXT, condition=_one_of("MustExist", "MustNotExist")))
    apply_to = _list(_map(**LISTED_KINDS, operations=_list(_one_of("CREATE", "UPDATE", "*"))))
    return _map(applyTo=apply_to, match=MATCH, location=TEXT, parameters=_map(pathTests=path_tests, **parameters))


SPECS = {
    "Assign": _bound(assign=ASSIGN),
    "AssignImage": _bound(assignDomain=TEXT, assignPath=TEXT, assignTag=TEXT),
    "AssignMetadata": _map(match=MATCH, location=TEXT, parameters=_map(assign=ASSIGN)),
    "ModifySet": _bound(
        operation=_one_of("merge", "prune") | {"default": "merge"}, values={"type": "object"} | ANYTHING
    ),
    "Provider": _map(url=TEXT, caBundle=TEXT, timeout={"type": "integer"}),
    "ExpansionTemplate": _map(
        applyTo=_list(_map(**LISTED_KINDS)),
        templateSource=TEXT,
        generatedGVK=_map(group=TEXT, version=TEXT, kind=TEXT),
        enforcementAction=TEXT,
    ),
}


@cache
def definition_of(kind: Kind) -> Object:
    """A CustomResourceDefinition. All clusters share it, so never change it."""
    uid_field, working_field = kind.status_fields
    entry = _map(
        id=TEXT,
        observedGeneration={"type": "integer", "format": "int64"},
        operations=_list(),
        errors=_list(_map("message", type=TEXT, message=TEXT)),
        **{uid_field: TEXT} | ({working_field: FLAG} if working_field else {}),
    )
    status = _map(byPod=_list(entry))
    schema = _map(apiVersion=TEXT, kind=TEXT, metadata={"type": "object"}, spec=SPECS[kind.name], status=status)
    versions = [
        {
            "name": version,
            "served": True,
            "storage": version == kind.versions[0],
            "schema": {"openAPIV3Schema": schema},
            "subresources": {"status": {}},
        }
        for version in kind.versions
    ]
    names = {"kind": kind.name, "listKind": f"{kind.name}List", "plural": kind.plural, "singular": kind.name.lower()}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": kind.storage},
        "spec": {
            "group": kind.group,
            "names": names,
            "scope": "Cluster",
            "versions": versions,
            "conversion": {"strategy": "None"},
        },
    }

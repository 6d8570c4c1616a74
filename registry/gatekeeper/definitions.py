"""The definitions that Gatekeeper's kinds are served from. They are never stored."""

from collections.abc import Callable

from ..meta.objects import Object
from .kinds import TEMPLATE, Kind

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

GVK = _map(group=TEXT, version=TEXT, kind=TEXT)
SCOPED_ACTIONS = _list(_map(action=TEXT, enforcementPoints=_list(_map(name=TEXT))))
TARGET = _map(
    target=TEXT,
    rego=TEXT,
    libs=_list(),
    operations=_list(_one_of("*", "CREATE", "DELETE", "UPDATE", "CONNECT")),
    code=_list(_map("engine", "source", engine=TEXT, source=ANYTHING))
    | {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["engine"]},
)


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
        generatedGVK=GVK,
        enforcementAction=TEXT,
    ),
    "Config": _map(
        match=_list(_map(excludedNamespaces=_list(PATTERN), processes=_list())),
        sync=_map(syncOnly=_list(GVK)),
        readiness=_map(statsEnabled=FLAG),
        validation=_map(traces=_list(_map(user=TEXT, kind=GVK, dump=TEXT))),
    ),
    "SyncSet": _map(gvks=_list(GVK)),
}


def _template_spec(version: str) -> Object:
    """Before v1, the schema of the parameters did not have to be structural."""
    legacy = version != "v1"
    validation = _map(legacySchema=FLAG | {"default": legacy}, openAPIV3Schema={"type": "object"} | ANYTHING)
    crd = _map(names=_map(kind=TEXT, shortNames=_list()), validation=validation | {"default": {"legacySchema": legacy}})
    return _map(crd=_map(spec=crd), targets=_list(TARGET))


def _schema(kind: Kind, version: str) -> Object:
    uid_field, working_field = kind.status_fields
    fault = _map("message", type=TEXT, message=TEXT)
    if kind is TEMPLATE:
        fault = _map("code", "message", code=TEXT, message=TEXT, location=TEXT)
    entry = _map(
        id=TEXT,
        observedGeneration={"type": "integer", "format": "int64"},
        operations=_list(),
        errors=_list(fault),
        **{uid_field: TEXT} | ({working_field: FLAG} if working_field else {}),
    )
    if kind is TEMPLATE:
        spec, status = _template_spec(version), _map(byPod=_list(entry | ANYTHING), created=FLAG)
    else:
        spec, status = SPECS[kind.name], _map(byPod=_list(entry))
    return _map(apiVersion=TEXT, kind=TEXT, metadata={"type": "object"}, spec=spec, status=status)


def definition_of(kind: Kind) -> Object:
    """A CustomResourceDefinition."""
    return define(kind, lambda version: _schema(kind, version))


def define(kind: Kind, schema_in: Callable[[str], Object]) -> Object:
    versions = [
        {
            "name": version,
            "served": True,
            "storage": version == kind.versions[0],
            "schema": {"openAPIV3Schema": schema_in(version)},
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
            "scope": kind.scope,
            "versions": versions,
            "conversion": {"strategy": "None"},
        },
    }

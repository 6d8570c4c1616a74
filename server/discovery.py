"""Discovery: the groups, versions and resources that are served, in the plain and the aggregated form."""

import hashlib
from typing import NamedTuple

from ..registry.bootstrap.api_services import group_priority
from ..registry.catalog.catalog import Catalog, version_rank
from ..registry.catalog.resource import Endpoint, Resource
from ..registry.gocompat.text import dump_json
from ..registry.kinds.builtin import BuiltinResource
from ..registry.meta import errors
from ..registry.meta.objects import Object, join_api_version
from .negotiation import JSON, choices, plain_media_type
from .responses import object_response
from .transport.messages import HttpRequest, Response

_AGGREGATED = {"g": "apidiscovery.k8s.io", "v": "v2", "as": "APIGroupDiscoveryList"}
AGGREGATED_TYPE = ";".join([JSON, *map("=".join, _AGGREGATED.items())])
_LOCAL_VERSION_PRIORITY = 100


class RemoteVersion(NamedTuple):
    """A group version that another server serves."""

    group: str
    version: str
    group_priority: int
    priority: int
    resources: list[Object] | None  # None while that server does not tell


class Discovery:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._aggregated: dict[str, bytes] = {}
        self.remote_versions: list[RemoteVersion] = []
        catalog.listeners.append(self._aggregated.clear)

    def include(self, remote_versions: list[RemoteVersion]) -> None:
        if remote_versions != self.remote_versions:
            self.remote_versions = remote_versions
            self._aggregated.clear()

    def serve(self, http: HttpRequest, steps: list[str]) -> Response | None:
        """For `/api`, `/apis` and the levels below them. None for a group that does not exist."""
        root, *rest = steps
        accept = http.headers.get("Accept", "")
        if not rest and any(_AGGREGATED.items() <= choice.parameters.items() for choice in choices(accept)):
            return self._serve_aggregated(http, root)
        if "" in rest:
            return None
        document = self._core(http, rest) if root == "api" else self._named(rest)
        if not document:
            return None
        if http.method != "GET" and (root == "api" or self._is_builtin_version(rest)):
            raise errors.method_not_allowed()
        return object_response(document, media_type=plain_media_type(accept))

    def _is_builtin_version(self, rest: list[str]) -> bool:
        return len(rest) == 2 and any(isinstance(served, BuiltinResource) for served in self._catalog.resources(*rest))

    def _core(self, http: HttpRequest, rest: list[str]) -> Object | None:
        if not rest:
            addresses = [{"clientCIDR": "0.0.0.0/0", "serverAddress": http.host.encode(errors="replace").decode()}]
            return {"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": addresses}
        listed = self._resources("", rest[0])
        return listed and {"kind": "APIResourceList", **listed}

    def _named(self, rest: list[str]) -> Object | None:
        if not rest:
            groups = [*map(self._group, self._named_groups())]
            return {"kind": "APIGroupList", "apiVersion": "v1", "groups": groups}
        if len(rest) == 1:
            return {"kind": "APIGroup", "apiVersion": "v1", **self._group(rest[0])} if self._versions(rest[0]) else None
        listed = self._resources(*rest)
        return listed and {"kind": "APIResourceList", "apiVersion": "v1", **listed}

    def _named_groups(self) -> list[str]:
        groups = [group for group in self._catalog.groups() if group]
        if not self.remote_versions:
            return groups
        priorities = {group: group_priority(group) for group in groups}
        for remote in sorted(self.remote_versions, key=lambda remote: remote.group):
            priorities[remote.group] = max(remote.group_priority, priorities.get(remote.group, 0))
        return sorted(priorities, key=lambda group: -priorities[group])

    def _versions(self, group: str) -> dict[str, RemoteVersion | None]:
        """The preferred one first."""
        remotes = {remote.version: remote for remote in self.remote_versions if remote.group == group}
        priorities = dict.fromkeys(self._catalog.versions(group), _LOCAL_VERSION_PRIORITY)
        priorities |= {version: remote.priority for version, remote in remotes.items()}
        ordered = sorted(priorities, key=lambda version: (-priorities[version], version_rank(version)))
        return {version: remotes.get(version) for version in ordered}

    def _group(self, group: str) -> Object:
        versions = [{"groupVersion": f"{group}/{version}", "version": version} for version in self._versions(group)]
        return {"name": group, "versions": versions, "preferredVersion": versions[0]}

    def _resources(self, group: str, version: str) -> Object | None:
        resources = self._catalog.resources(group, version)
        entries = [endpoint.facts for resource in resources for endpoint in resource.endpoints.values()]
        return {"groupVersion": join_api_version(group, version), "resources": entries} if entries else None

    def _serve_aggregated(self, http: HttpRequest, root: str) -> Response:
        if root not in self._aggregated:
            groups = [""] if root == "api" else self._named_groups()
            document = {"kind": _AGGREGATED["as"], "apiVersion": "apidiscovery.k8s.io/v2", "metadata": {}}
            self._aggregated[root] = dump_json(document | {"items": [*map(self._aggregated_group, groups)]}) + b"\n"
        body = self._aggregated[root]
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        headers = (("ETag", etag), ("Vary", "Accept"), ("Cache-Control", "public"))
        if http.headers.get("If-None-Match") == etag:
            return Response(status=304, headers=headers)
        return Response(body, 200, AGGREGATED_TYPE, headers)

    def _aggregated_group(self, group: str) -> Object:
        versions = [self._aggregated_version(group, *served) for served in self._versions(group).items()]
        metadata: Object = {"name": group} if group else {}
        if not self._catalog.features.since("1.34"):
            metadata["creationTimestamp"] = None
        return {"metadata": metadata, "versions": versions}

    def _aggregated_version(self, group: str, version: str, remote: RemoteVersion | None) -> Object:
        resources = remote.resources if remote else [*map(_summary, self._catalog.resources(group, version))]
        listed = {"resources": resources} if resources else {}
        return {"version": version, **listed, "freshness": "Stale" if resources is None else "Current"}


def _summary(resource: Resource) -> Object:
    main, *others = resource.endpoints.values()
    summary = {
        "resource": resource.plural,
        "responseKind": _response_kind(main),
        "scope": "Namespaced" if resource.namespaced else "Cluster",
        "singularResource": resource.facts.get("singularName", ""),
        "verbs": resource.facts["verbs"],
    }
    optional = {
        "shortNames": resource.facts.get("shortNames"),
        "categories": resource.facts.get("categories"),
        "subresources": [
            {"subresource": other.subresource, "responseKind": _response_kind(other), "verbs": other.facts["verbs"]}
            for other in others
        ],
    }
    return summary | {name: value for name, value in optional.items() if value}


def _response_kind(endpoint: Endpoint) -> Object:
    """The real server leaves out a built-in resource's own group and version."""
    resource, facts = endpoint.resource, endpoint.facts
    group, version = ("", "") if isinstance(resource, BuiltinResource) else (resource.group, resource.version)
    return {"group": facts.get("group", group), "version": facts.get("version", version), "kind": endpoint.kind}

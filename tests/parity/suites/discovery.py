"""What a server says about itself. Other scenarios add groups, so only the built-in ones are compared."""

import json

from ._protocol import ok

GROUP_VERSIONS = [
    "v1",
    "admissionregistration.k8s.io/v1",
    "apiextensions.k8s.io/v1",
    "apiregistration.k8s.io/v1",
    "apps/v1",
    "authentication.k8s.io/v1",
    "authorization.k8s.io/v1",
    "autoscaling/v1",
    "autoscaling/v2",
    "batch/v1",
    "certificates.k8s.io/v1",
    "coordination.k8s.io/v1",
    "discovery.k8s.io/v1",
    "events.k8s.io/v1",
    "flowcontrol.apiserver.k8s.io/v1",
    "networking.k8s.io/v1",
    "node.k8s.io/v1",
    "policy/v1",
    "rbac.authorization.k8s.io/v1",
    "resource.k8s.io/v1",
    "scheduling.k8s.io/v1",
    "storage.k8s.io/v1",
]
GROUPS = {group_version.rpartition("/")[0] for group_version in GROUP_VERSIONS}
AGGREGATED = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"}


def _root(group_version):
    return "api/v1" if group_version == "v1" else f"apis/{group_version}"


def _fetch(api, path, **options):
    with api.unrecorded():
        body = ok(api.get(path, **options)).body
    return json.loads(body) if isinstance(body, str) else body  # the OpenAPI index comes as text/plain


def _without(value, unwanted):
    if isinstance(value, list):
        return [_without(item, unwanted) for item in value]
    if isinstance(value, dict):
        return {key: _without(item, unwanted) for key, item in value.items() if key != unwanted}
    return value


def _openapi(api, group_version):
    """Follow the index to a document, as clients do."""
    return _fetch(api, _fetch(api, "/openapi/v3")["paths"][_root(group_version)]["serverRelativeURL"])


def core_versions(api):
    api.note("/api", _without(_fetch(api, "/api"), "serverAddressByClientCIDRs"))


def groups_in_order_of_preference(api):
    listed = _fetch(api, "/apis")
    api.note("/apis", listed | {"groups": [group for group in listed["groups"] if group["name"] in GROUPS]})


def one_group(api):
    api.get("/apis/autoscaling")
    api.get("/apis/apps/")


def versions_that_are_not_served(api):
    for path in (
        "/api/v2",
        "/apis/apps/v1beta2",
        "/apis/autoscaling/v2beta2",
        "/apis/extensions/v1beta1",
        "/apis/nothing.example.com",
    ):
        with api.unrecorded():
            code = api.get(path).code
        api.note(path, code)


def resources_of_each_group_version(api):
    for root in map(_root, GROUP_VERSIONS):
        api.note(root, _without(_fetch(api, f"/{root}"), "storageVersionHash"))


def aggregated_core_group(api):
    api.get("/api", headers=AGGREGATED)


def aggregated_named_groups(api):
    listed = _fetch(api, "/apis", headers=AGGREGATED)
    api.note("envelope", _without(listed, "items"))
    for group in listed["items"]:
        if group["metadata"]["name"] in GROUPS:
            api.note(group["metadata"]["name"], group)


def version(api):
    answer = _fetch(api, "/version")
    api.note("/version", [answer["major"], answer["minor"], answer["gitVersion"].startswith("v1.34.")])


def health_endpoints(api):
    for path in ("/healthz", "/livez", "/readyz", "/livez/ping", "/readyz?verbose", "/readyz/nothing"):
        with api.unrecorded():
            reply = api.get(path)
        api.note(path, {"code": reply.code, "says only ok": reply.body == "ok"})


def openapi_index_lists_every_group_version(api):
    paths = _fetch(api, "/openapi/v3")["paths"]
    api.note(
        "documents", {root: paths[root]["serverRelativeURL"].partition("?")[0] for root in map(_root, GROUP_VERSIONS)}
    )


def openapi_patch_operations_tell_kubectl_what_is_supported(api):
    for group_version, plural in (("v1", "configmaps"), ("apps/v1", "deployments"), ("batch/v1", "cronjobs")):
        patch = _openapi(api, group_version)["paths"][
            f"/{_root(group_version)}/namespaces/{{namespace}}/{plural}/{{name}}"
        ]["patch"]
        facts = {
            "kind": patch["x-kubernetes-group-version-kind"],
            "action": patch["x-kubernetes-action"],
            "query": sorted(parameter["name"] for parameter in patch["parameters"] if parameter["in"] == "query"),
            "content types": sorted(patch["requestBody"]["content"]),
        }
        api.note(plural, facts)


def openapi_schemas_carry_types_and_merge_rules(api):
    schemas = _openapi(api, "apps/v1")["components"]["schemas"]
    for name in (
        "api.apps.v1.Deployment",
        "api.apps.v1.DeploymentSpec",
        "api.core.v1.PodSpec",
        "api.core.v1.Container",
        "api.core.v1.ContainerPort",
        "apimachinery.pkg.apis.meta.v1.ObjectMeta",
        "apimachinery.pkg.apis.meta.v1.LabelSelector",
        "apimachinery.pkg.api.resource.Quantity",
        "apimachinery.pkg.util.intstr.IntOrString",
    ):
        api.note(name, _without(schemas[f"io.k8s.{name}"], "description"))

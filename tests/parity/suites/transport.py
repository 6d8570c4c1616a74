"""The edges of the protocol: odd paths, methods, media types and options."""

import base64
import json

from ._protocol import CONFIG_MAP, CONFIG_MAPS, DEPLOYMENT, DEPLOYMENTS, config_map, deployment, given, in_pod, names


def _token(**content):
    return base64.urlsafe_b64encode(json.dumps(content).encode()).decode().rstrip("=")


def paths_with_empty_steps_are_404(api):
    for path in ("/apis//v1", "/api/v1//namespaces", "/apis/apps/v1//deployments", "/version/more", "/healthz/"):
        api.get(path)


def documents_differ_in_the_methods_they_take(api):
    for path in ("/api", "/api/v1", "/apis/apps", "/apis/apps/v1", "/version", "/healthz"):
        api.post(path, None)


def older_watch_path_is_for_getting_objects(api):
    api.post("/api/v1/watch/namespaces/{ns}/configmaps", {}, timeoutSeconds=1)
    api.get("/apis/apps/v1/watch/namespaces/{ns}/deployments/subject/status")


def single_health_checks(api):
    for path in ("/readyz/shutdown", "/livez/shutdown", "/livez/poststarthook/rbac/bootstrap-roles", "/healthz/none"):
        api.get(path)


def errors_and_discovery_follow_accept(api):
    for accept in ("application/yaml", "application/*", "text/plain", "application/json;stream=other"):
        for path in (CONFIG_MAP, "/apis/apps"):
            api.get(path, headers={"Accept": accept})
    api.get("/version", headers={"Accept": "text/plain"})
    api.get(CONFIG_MAPS, headers={"Accept": "application/yaml"}, watch=True, timeoutSeconds=1)


def timeout_must_be_a_duration(api):
    for timeout in ("soon", "5", "-1s", "1m"):
        api.get(CONFIG_MAP, timeout=timeout)


def export_is_refused(api):
    api.get(CONFIG_MAP, export=True)
    api.get(CONFIG_MAP, export=False)


def first_fault_of_several_is_reported(api):
    api.get(CONFIG_MAPS, labelSelector="!!", limit="many")
    api.post(CONFIG_MAPS, "text", content_type="text/plain", dryRun="Some")
    api.put(CONFIG_MAP, "text", content_type="text/plain", dryRun="Some")


def continue_token_is_read_in_parts(api):
    given(api, CONFIG_MAPS, config_map("a"), config_map("b"))
    tokens = [_token(v="meta.k8s.io/v1", rv=-1, start=start) for start in ("b", "../b", "")]
    for token in ("a", "YQ", _token(v="v2"), _token(v="meta.k8s.io/v1"), *tokens):
        names(api, CONFIG_MAPS, **{"continue": token})
    api.get(CONFIG_MAPS, watch=True, timeoutSeconds=1, **{"continue": tokens[0]})


def self_link_is_not_stored(api):
    given(api, CONFIG_MAPS, config_map())
    api.put(CONFIG_MAP, config_map(selfLink="/here"))


def patch_that_removes_the_version_loses_the_object(api):
    given(api, CONFIG_MAPS, config_map())
    api.patch(CONFIG_MAP, {"apiVersion": None})
    api.patch(CONFIG_MAP, [{"op": "replace", "path": "", "value": {}}], "json")


def applied_values_that_do_not_convert(api):
    given(api, DEPLOYMENTS, deployment())
    identity = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "subject"}}
    for part in (
        {"spec": {"replicas": 1.5}},
        {"spec": {"strategy": {"rollingUpdate": {"maxSurge": True}}}},
        in_pod(containers=[{"name": "main", "resources": {"limits": {"cpu": "much"}}}]),
    ):
        api.apply(DEPLOYMENT, identity | part, "applier", force=True)
    api.apply(CONFIG_MAP, config_map() | {"binaryData": {"key": "!"}}, "applier")

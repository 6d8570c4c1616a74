"""What the gates that 1.34 turns on decide. Suites play these with the gates in both positions."""

from ..suites._protocol import CONFIG_MAPS, config_map, given
from ..suites._samples import location, prepare, sample, submit
from ..suites.watch import STREAMED_LIST

GATES = (
    *("DRAAdminAccess", "DRAPrioritizedList", "DynamicResourceAllocation", "PodLevelResources"),
    *("PodObservedGenerationTracking", "PreferSameTrafficDistribution", "VolumeAttributesClass", "WatchList"),
    "KubeletServiceAccountTokenForCredentialProviders",
)
ROLES = "/apis/rbac.authorization.k8s.io/v1/clusterroles"


def pod(api, container=None, metadata=None, **spec):
    containers = [{"name": "web", "image": "web:1", **(container or {})}]
    return sample(api, "pod", metadata=metadata or {}, spec={"containers": containers, **spec})


def pod_level_resources(api):
    own = {"resources": {"requests": {"cpu": "500m", "memory": "1Mi"}}}
    for resources in ({"limits": {"cpu": "1", "memory": "1Gi"}}, {"requests": {"cpu": "100m"}}):
        submit(api, pod(api, own, resources=resources), dryRun="All")


def claims_of_a_pod(api):
    body = pod(
        api, {"resources": {"claims": [{"name": "a"}]}}, resourceClaims=[{"name": "a", "resourceClaimName": "b"}]
    )
    submit(api, body)
    api.patch(f"{location(body)}/status", {"status": {"resourceClaimStatuses": [{"name": "a"}]}})


def observed_generation_of_a_pod(api):
    conditions = [{"type": "Ready", "status": "False", "observedGeneration": 1}]
    api.patch(f"{prepare(api, pod(api))}/status", {"status": {"observedGeneration": 1, "conditions": conditions}})


def keys_of_a_spread_constraint(api):
    spread = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", "matchLabelKeys": ["tier"]}
    for selector in ({"matchLabels": {"app": "web"}}, {"matchLabels": {"tier": "a"}}, None):
        constraints = [spread | {"labelSelector": selector}]
        submit(api, pod(api, metadata={"labels": {"tier": "a"}}, topologySpreadConstraints=constraints), dryRun="All")


def traffic_distribution(api):
    submit(api, sample(api, "service", spec={"trafficDistribution": "PreferSameNode", "clusterIP": "None"}))
    endpoint = {"addresses": ["10.1.2.3"], "hints": {"forZones": [{"name": "a"}], "forNodes": [{"name": "b"}]}}
    submit(api, sample(api, "endpointslice", endpoints=[endpoint]))


def attributes_class_of_a_claim(api):
    for kind in ("persistentvolume", "persistentvolumeclaim"):
        submit(api, body := sample(api, kind, spec={"volumeAttributesClassName": "fast"}))
    api.patch(f"{location(body)}/status", {"status": {"phase": "Bound", "currentVolumeAttributesClassName": "fast"}})
    for name in ("slow", ""):
        api.patch(location(body), {"spec": {"volumeAttributesClassName": name}}, dryRun="All")


def uid_in_a_token_request(api):
    path = prepare(api, sample(api, "serviceaccount"))
    api.post(f"{path}/token", {"metadata": {"uid": "00000000-0000-0000-0000-000000000000"}, "spec": {}})


def streamed_list(api):
    given(api, CONFIG_MAPS, config_map())
    api.watch(CONFIG_MAPS, 2, timeoutSeconds=1, **STREAMED_LIST)


def default_roles(api):
    with api.unrecorded():
        api.until(lambda: api.get(f"{ROLES}/system:controller:ttl-controller").code == 200)
        roles = {role["metadata"]["name"]: role["rules"] or [] for role in api.get(ROLES)["items"]}
    api.note("names", sorted(name for name in roles if name.startswith("system:")))
    for name in ("system:aggregate-to-edit", "system:node", "system:kube-scheduler"):
        api.note(name, sorted(str(sorted(rule.items())) for rule in roles[name]))


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        *(pod_level_resources, claims_of_a_pod, observed_generation_of_a_pod, keys_of_a_spread_constraint),
        *(traffic_distribution, attributes_class_of_a_claim, uid_in_a_token_request, streamed_list, default_roles),
    )
}

"""The statuses that the API server writes itself, with no controller running."""

from workloads.manifests import collection, faulty_fields, stored

API_SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices"
METRICS = f"{API_SERVICES}/v1beta1.metrics.k8s.io"


def register_metrics(api):
    spec = {"group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100}
    service = {"service": {"namespace": "kube-system", "name": "metrics-server"}}
    return api.post(API_SERVICES, {"metadata": {"name": "v1beta1.metrics.k8s.io"}, "spec": spec | service})


def reasons(cluster, api, path):
    cluster.settle()
    return [condition["reason"] for condition in api.get(path)["status"]["conditions"]]


def test_flow_schema_tells_whether_its_level_exists(bare, own_api):
    schema = stored(own_api, "flowschemas", {"spec.priorityLevelConfiguration.name": "mine"})
    assert reasons(bare, own_api, schema) == ["NotFound"]

    level = stored(own_api, "prioritylevelconfigurations", {"metadata.name": "mine"})
    assert reasons(bare, own_api, schema) == ["Found"]

    own_api.delete(level).ok()
    assert reasons(bare, own_api, schema) == ["NotFound"]


def test_mandatory_flow_schema_keeps_its_spec(api):
    path = f"{collection('flowschemas')}/catch-all"

    assert api.patch(path, {"metadata": {"labels": {"a": "b"}}}, dryRun="All").code == 200
    assert faulty_fields(api.patch(path, {"spec": {"matchingPrecedence": 5}})) == {"spec"}


def test_api_service_that_turns_local_is_available(bare, own_api):
    register_metrics(own_api).ok()

    own_api.patch(METRICS, {"spec": {"service": None}}).ok()

    assert reasons(bare, own_api, METRICS) == ["Local"]


def test_api_service_is_named_for_its_group_and_version(api):
    assert faulty_fields(api.patch(f"{API_SERVICES}/v1.apps", {"spec": {"version": "v2"}})) == {"metadata.name"}

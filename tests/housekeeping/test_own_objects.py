"""What the API server itself makes again."""

import pytest

pytestmark = pytest.mark.filterwarnings("ignore::kubesim.ApiWarning")
AUTOUPDATE = "apf.kubernetes.io/autoupdate-spec"


def timeless(value):
    if isinstance(value, dict):
        varying = ("uid", "resourceVersion", "creationTimestamp", "lastTransitionTime", "managedFields")
        return {key: timeless(item) for key, item in value.items() if key not in varying}
    return [*map(timeless, value)] if isinstance(value, list) else value


@pytest.mark.parametrize(
    ("resource", "name", "seconds"),
    [
        pytest.param("servicecidrs", "kubernetes", 10, marks=pytest.mark.kubesim(controllers="none")),
        ("services", "kubernetes", 10),
        ("endpoints", "kubernetes", 10),
        ("endpointslices", "kubernetes", 10),
        ("namespaces", "kube-node-lease", 60),
        ("flowschemas", "probes", 60),
        ("prioritylevelconfigurations", "workload-low", 60),
    ],
)
def test_deleted_object_comes_back_as_it_was(kube, resource, name, seconds):
    before = kube.get(resource, name)
    kube.delete(resource, name)
    kube.clock.advance(seconds)
    after = kube.get(resource, name)
    assert timeless(after) == timeless(before)
    assert after["metadata"]["uid"] != before["metadata"]["uid"]


@pytest.mark.parametrize(
    ("annotation", "kept", "precedence"), [("true", "true", 2), ("0", "false", 7), (None, "false", 7)]
)
def test_edit_of_a_default_flow_schema_lasts_only_without_its_annotation(kube, annotation, kept, precedence):
    edit = {"metadata": {"annotations": {AUTOUPDATE: annotation}}, "spec": {"matchingPrecedence": 7}}
    kube.patch("flowschemas", "probes", edit)
    kube.clock.advance(60)
    schema = kube.get("flowschemas", "probes")
    assert (schema["metadata"]["annotations"][AUTOUPDATE], schema["spec"]["matchingPrecedence"]) == (kept, precedence)

import subprocess
import sys

import pytest

import kubesim

from support.mutators import assign, assign_image, assign_metadata, deployment, expansion_template, modify_set, pod

PODS = "/api/v1/namespaces/default/pods"
MUTATIONS = "/apis/mutations.gatekeeper.sh"
OWNED = assign_metadata("owned", "metadata.labels.owner", "ops")


def refusal(call, *arguments):
    with pytest.raises(kubesim.ApiError) as raised:
        call(*arguments)
    return raised.value.code, raised.value.message


def statuses(cluster):
    cluster.settle()
    mutators = [obj for kind in ("assign", "assignimage", "modifyset") for obj in cluster.list(kind)]
    return {obj["metadata"]["name"]: obj["status"]["byPod"][0] for obj in mutators}


def test_the_kinds_are_served_in_every_version_without_a_crd(bare, own_api):
    bare.apply(OWNED)

    assert bare.list("crd") == []
    assert [version["version"] for version in own_api.get(MUTATIONS)["versions"]] == ["v1", "v1beta1", "v1alpha1"]
    assert own_api.get(f"{MUTATIONS}/v1alpha1/assignmetadata/owned")["spec"]["location"] == "metadata.labels.owner"
    assert bare.list("providers") == bare.list("expansiontemplate") == []


def test_a_cluster_without_mutators_does_not_load_their_code():
    script = f"import kubesim, sys\nwith kubesim.Cluster() as kube: kube.apply({pod()})\nprint(*sys.modules)"

    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()

    assert "kubesim.registry.gatekeeper.plugin" in modules
    assert "kubesim.registry.gatekeeper.system" not in modules


def test_a_mutated_object_is_defaulted_again(bare):
    bare.apply(assign("sidecar", "spec.containers[name: log]", {"name": "log", "image": "log:1"}))

    assert bare.create(pod())["spec"]["containers"][1]["imagePullPolicy"] == "IfNotPresent"


def test_updates_patches_and_dry_runs_are_mutated_but_subresources_are_not(bare, own_api):
    bare.create(pod())
    bare.apply(OWNED)

    assert "labels" not in own_api.patch(f"{PODS}/web/status", {"status": {"message": "hello"}}).ok()["metadata"]
    assert own_api.patch(f"{PODS}/web", {}, dryRun="All")["metadata"]["labels"] == {"owner": "ops"}
    assert "labels" not in bare.get("pod", "web")["metadata"]
    assert own_api.put(f"{PODS}/web", bare.get("pod", "web"))["metadata"]["labels"] == {"owner": "ops"}


def test_assigning_an_immutable_field_fails_updates_unless_it_is_limited_to_creates(bare, own_api):
    bare.create(pod())
    relabel = {"metadata": {"labels": {"a": "b"}}}

    bare.apply(assign("dns", "spec.dnsPolicy", "Default"))
    (cause,) = own_api.patch(f"{PODS}/web", relabel).causes
    assert cause.startswith("spec: Forbidden: pod updates may not change fields other than")

    bare.apply(assign("dns", "spec.dnsPolicy", "Default", operations=["CREATE"]))
    assert own_api.patch(f"{PODS}/web", relabel)["spec"]["dnsPolicy"] == "ClusterFirst"
    assert bare.create(pod("new"))["spec"]["dnsPolicy"] == "Default"


def test_a_mutator_sees_the_version_that_was_sent(bare):
    bare.apply(
        assign("cpu", "spec.targetCPUUtilizationPercentage", 42, kinds=("autoscaling", "HorizontalPodAutoscaler"))
    )
    spec = {"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}

    bare.create(
        {"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "a"}, "spec": spec}
    )

    assert bare.get("hpa", "a")["spec"]["metrics"][0]["resource"]["target"]["averageUtilization"] == 42


@pytest.mark.parametrize(
    ("metadata", "mutated"),
    [
        ({"name": "shop"}, True),
        ({"name": "gatekeeper-system"}, False),
        ({"name": "shop", "labels": {"admission.gatekeeper.sh/ignore": ""}}, False),
    ],
)
def test_some_namespaces_are_exempt(metadata, mutated, bare):
    bare.apply([OWNED, {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}])

    assert ("labels" in bare.create(pod(namespace=metadata["name"]))["metadata"]) == mutated


@pytest.mark.parametrize(
    ("mutator", "cause"),
    [
        (
            assign("a", "spec.containers.image", "x"),
            'webhook "mutation.gatekeeper.sh" denied the request: mutator Assign/a',
        ),
        (assign("a", "spec.hostNetwork", "yes"), "cannot unmarshal string"),
        (assign("a", "kind", "Secret"), "a mutator changed the object's apiVersion or kind"),
    ],
)
def test_a_mutation_that_fails_refuses_the_object(mutator, cause, bare):
    bare.apply(mutator)

    code, message = refusal(bare.create, pod())

    assert code == 500
    assert cause in message


def test_a_faulty_update_leaves_the_mutator_as_it_was(bare):
    bare.apply(assign("dns", "spec.dnsPolicy", "Default"))

    code, message = refusal(bare.apply, assign("dns", "metadata.name", "x"))

    assert code == 422
    assert (
        message == 'admission webhook "validation.gatekeeper.sh" denied the request: assign dns can\'t change metadata'
    )
    assert bare.create(pod())["spec"]["dnsPolicy"] == "Default"


def test_status_follows_the_generation(bare):
    bare.apply(assign("dns", "spec.dnsPolicy", "Default"))
    uid = bare.apply(assign("dns", "spec.dnsPolicy", "ClusterFirst"))["metadata"]["uid"]

    expected = {"id": "kubesim", "operations": ["mutation-webhook"], "enforced": True}
    assert statuses(bare) == {"dns": expected | {"mutatorUID": uid, "observedGeneration": 2}}


def test_every_party_to_a_conflict_is_skipped_and_told_until_it_ends(bare):
    bare.apply([assign_image("tag", assignTag=":2"), assign("dns", "spec.dnsPolicy", "Default")])
    bare.apply(modify_set("set", "spec.containers", []))

    found = statuses(bare)
    message = "the following mutators have conflicting schemas: [AssignImage/tag ModifySet/set]"
    assert found["tag"]["errors"] == found["set"]["errors"] == [{"type": "ErrConflictingSchema", "message": message}]
    assert [name for name, status in found.items() if "enforced" in status] == ["dns"]
    assert bare.create(pod("during"))["spec"]["containers"][0]["image"] == "nginx"

    bare.delete("modifyset", "set")

    assert bare.create(pod("after"))["spec"]["containers"][0]["image"] == "nginx:2"
    assert statuses(bare)["tag"].keys() & {"enforced", "errors"} == {"enforced"}


def test_a_restored_snapshot_brings_back_its_mutators(bare):
    bare.apply(assign_image("tag", assignTag=":1"))
    saved = bare.snapshot()
    bare.apply([assign_image("tag", assignTag=":2"), OWNED])

    bare.restore(saved)

    created = bare.create(pod())
    assert (created["spec"]["containers"][0]["image"], created["metadata"].get("labels")) == ("nginx:1", None)


def test_mutators_are_in_force_after_a_restart(tmp_path):
    with kubesim.Cluster(controllers="none", data=tmp_path / "data") as cluster:
        cluster.apply(OWNED)

    with kubesim.Cluster(controllers="none", data=tmp_path / "data") as cluster:
        assert cluster.create(pod())["metadata"]["labels"] == {"owner": "ops"}


def test_a_pod_that_a_controller_makes_is_original_and_its_parent_is_untouched(kube):
    by_source = [
        assign_metadata(source.lower(), f"metadata.labels.{source}", "yes", match={"source": source, "name": "web-*"})
        for source in ("Original", "Generated")
    ]
    kube.apply([*by_source, expansion_template("pods")])

    stored = kube.apply(deployment())
    kube.settle()

    assert stored["spec"]["template"]["metadata"]["labels"] == {"app": "web"}
    assert [made["metadata"]["labels"].keys() & {"Original", "Generated"} for made in kube.list("pods")] == [
        {"Original"}
    ]


def test_an_expansion_that_fails_refuses_the_parent(bare):
    bare.apply(expansion_template("pods", "spec.missing"))

    assert 'could not find source field "spec.missing"' in refusal(bare.create, deployment())[1]


def test_templates_in_a_cycle_are_skipped_until_it_is_broken(bare):
    def errors(name):
        return bare.get("expansiontemplate", name).get("status", {}).get("byPod", [{}])[0].get("errors")

    into_cycle = expansion_template("jobs", generated="Job")
    back = expansion_template("back", "spec.missing", kinds=("", "Pod"), generated="Job")
    bare.apply([into_cycle, back, expansion_template("pods", "spec.missing", kinds=("batch", "Job"))])
    bare.settle()

    cycle = [{"message": "template forms expansion cycle"}]
    assert [errors("jobs"), errors("back"), errors("pods")] == [None, cycle, cycle]
    bare.create(deployment())

    bare.delete("expansiontemplate", "back")
    bare.settle()

    assert errors("pods") is None
    assert "could not find source field" in refusal(bare.create, deployment("other"))[1]


def test_a_crd_of_the_same_name_takes_over_while_it_exists(bare):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": "mutations.gatekeeper.sh",
        "scope": "Cluster",
        "names": {"kind": "AssignMetadata", "plural": "assignmetadata", "shortNames": ["am"]},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}],
    }
    name = "assignmetadata.mutations.gatekeeper.sh"
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": name}}
    bare.apply(OWNED)

    bare.apply(crd | {"spec": spec})
    bare.settle()
    assert len(bare.list("am")) == 1
    assert "labels" in bare.create(pod("a"))["metadata"]

    bare.delete("crd", name)
    bare.settle()
    assert "labels" not in bare.create(pod("b"))["metadata"]

    bare.apply(OWNED)
    assert "labels" in bare.create(pod("c"))["metadata"]

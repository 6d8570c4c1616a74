"""What controllers add when nodes, load balancers, clones and old tokens come and go."""

import base64
from datetime import timedelta

from support.consumers import claim, core, service
from support.functions import entered, mounting
from support.objects import names
from support.workloads import change, events, run, status


def test_added_node_is_announced_and_gets_a_ttl(kube):
    (first,) = names(kube.list("nodes"))
    run(kube, core("Node", "extra"))
    assert [node["metadata"]["annotations"]["node.alpha.kubernetes.io/ttl"] for node in kube.list("nodes")] == ["0"] * 2
    kube.delete("node", "extra")
    kube.settle()
    announced = [f"Node {name} event: Registered Node {name} in Controller" for name in sorted((first, "extra"))]
    assert sorted(events(kube, "RegisteredNode")) == announced
    assert events(kube, "RemovingNode") == ["Node extra event: Removing Node extra from Controller"]


def test_load_balancer_has_a_finalizer_for_as_long_as_it_is_one(kube):
    run(kube, service(type="LoadBalancer"), service("other", type="LoadBalancer"))
    assert kube.get("service", "web")["metadata"]["finalizers"] == ["service.kubernetes.io/load-balancer-cleanup"]
    kube.delete("service", "other")
    change(kube, "service", type="NodePort")
    assert "finalizers" not in kube.get("service", "web")["metadata"]
    assert (names(kube.list("services")), len(events(kube, "DeletedLoadBalancer"))) == (["kubernetes", "web"], 2)


def test_clone_waits_for_its_source_and_gets_its_data(kube):
    def using(name):
        return mounting({"name": "data", "persistentVolumeClaim": {"claimName": name}}, name=name)

    source = {"kind": "PersistentVolumeClaim", "name": "data"}
    run(kube, claim("early", dataSource=source), claim("small", "1Mi", dataSource=source))
    assert status(kube, "pvc", "early")["phase"] == "Pending"
    run(kube, claim())
    assert [status(kube, "pvc", name)["phase"] for name in ("early", "small")] == ["Bound", "Pending"]
    entered(kube, using("data")).path("/data/rows").write_text("3")
    run(kube, claim("copy", dataSource=source))
    assert entered(kube, using("copy")).path("/data/rows").read_text() == "3"


def test_generated_token_is_voided_after_an_idle_year_and_deleted_after_two(kube):
    def token(name):
        meta = {"annotations": {"kubernetes.io/service-account.name": "robot"}}
        return core("Secret", name, meta, type="kubernetes.io/service-account-token")

    def labels():
        return [*kube.get("secret", "generated")["metadata"].get("labels", ())]

    run(kube, core("ServiceAccount", "robot", secrets=[{"name": "generated"}]), token("generated"), token("manual"))
    kube.clock.advance(timedelta(days=300))
    spec = {"token": base64.b64decode(kube.get("secret", "generated")["data"]["token"]).decode()}
    kube.create({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "metadata": {}, "spec": spec})
    kube.clock.advance(timedelta(days=300))
    assert labels() == ["kubernetes.io/legacy-token-last-used"]
    kube.clock.advance(timedelta(days=70))
    assert "kubernetes.io/legacy-token-invalid-since" in labels()
    kube.clock.advance(timedelta(days=366))
    assert names(kube.list("secrets")) == ["manual"]

import pytest

from support.workloads import conditions, events, pod, requesting, run, states, status, template, workload

SETUP = {"name": "setup", "image": "setup"}


@pytest.mark.parametrize(
    ("container", "reason", "words"),
    [
        ({"image": "Web:1"}, "InvalidImageName", "repository name (library/Web) must be lowercase"),
        ({"image": "web::1"}, "InvalidImageName", "invalid reference format"),
        ({"securityContext": {"runAsNonRoot": True, "runAsUser": 0}}, "CreateContainerConfigError", "non-root policy"),
        ({"envFrom": [{"secretRef": {"name": "tls"}}]}, "CreateContainerConfigError", 'secret "tls" not found'),
    ],
)
def test_refusal_is_blamed_on_its_container(kube, container, reason, words):
    run(kube, pod(container=container, initContainers=[SETUP]))
    assert states(kube) == {"setup": "Completed", "main": reason}
    assert words in status(kube, "pod")["containerStatuses"][0]["state"]["waiting"]["message"]


def test_probe_on_an_undeclared_port_never_passes(kube):
    run(kube, pod(container={"readinessProbe": {"httpGet": {"port": "http"}}}))
    assert conditions(kube, "pod")["Ready"] == "False ContainersNotReady"
    assert events(kube, "Unhealthy")[0].endswith('unknown state: strconv.Atoi: parsing "http": invalid syntax')


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"securityContext": {"sysctls": [{"name": "net.core.somaxconn", "value": "1"}]}}, "SysctlForbidden"),
        ({"container": {"ports": [{"containerPort": 80, "hostPort": 80}]}}, "NodePorts"),
        ({"container": requesting(cpu="3")}, "OutOfcpu"),
        ({"nodeSelector": {"disk": "ssd"}}, "NodeAffinity"),
        ({"os": {"name": "windows"}}, "PodOSNotSupported"),
    ],
)
def test_node_rejects_a_bound_pod(kube, options, reason):
    run(kube, pod("first", container=requesting(cpu="30") | {"ports": [{"containerPort": 80, "hostPort": 80}]}))
    run(kube, pod(nodeName="node-0", **options))
    assert (status(kube, "pod")["phase"], status(kube, "pod")["reason"]) == ("Failed", reason)
    assert status(kube, "pod")["message"] == f"Pod was rejected: {events(kube, reason)[0]}"


def test_replicas_that_are_all_rejected_let_the_cluster_settle(kube):
    run(kube, workload("Deployment", template(nodeName="node-0", nodeSelector={"disk": "ssd"})))
    assert {found["status"]["phase"] for found in kube.list("pods")} == {"Failed", "Pending"}


def test_resize_waits_for_room(kube):
    policy = {"resizePolicy": [{"resourceName": "cpu", "restartPolicy": "RestartContainer"}]}
    run(kube, pod("other", container=requesting(cpu="30")), pod(container=requesting(cpu="1") | policy))
    for cpu, reason in (("33", "Infeasible"), ("3", "Deferred")):
        patch = {"spec": {"containers": [{"name": "main", **requesting(cpu=cpu)}]}}
        kube.patch("pod", "web", patch, type="strategic", subresource="resize")
        kube.settle()
        assert conditions(kube, "pod")["PodResizePending"] == f"True {reason}"
    kube.delete("pod", "other")
    kube.settle()
    main = status(kube, "pod")["containerStatuses"][0]
    assert (main["allocatedResources"], main["restartCount"]) == ({"cpu": "3"}, 1)
    assert "PodResizePending" not in conditions(kube, "pod")


def test_malformed_node_address_is_reported_and_holds_nothing_up(kube):
    kube.patch(
        "node", "node-0", {"status": {"addresses": [{"type": "InternalIP", "address": "x"}]}}, subresource="status"
    )
    run(kube, pod())
    assert conditions(kube, "pod")["Ready"] == "True"
    assert events(kube, "InvalidNodeAddress") == ['Node node-0 has the address "x", which is not an IP address']

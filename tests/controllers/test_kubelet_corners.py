"""The rarer things that a kubelet reports, waits for and sends."""

import ssl
import time
from ipaddress import ip_address, ip_network

import pytest

import kubesim
from kubesim.controllers.nodes import removal
from kubesim.server.certificates import new_authority, new_server_certificate

from support.consumers import claim, core
from support.functions import mounting, task
from support.streams import serve_http
from support.workloads import conditions, pod, pod_names, requesting, run, status


def test_status_has_the_user_and_the_mounts(kube):
    security = {"runAsUser": 7, "runAsGroup": 8, "fsGroup": 9, "supplementalGroups": [3]}
    run(kube, mounting({"name": "tmp", "emptyDir": {}}, mount={"readOnly": True}, securityContext=security))
    (main,) = status(kube, "pod")["containerStatuses"]
    assert main["user"] == {"linux": {"uid": 7, "gid": 8, "supplementalGroups": [3, 8, 9]}}
    assert main["volumeMounts"][0] == {
        "name": "tmp",
        "mountPath": "/tmp",
        "readOnly": True,
        "recursiveReadOnly": "Disabled",
    }


def test_resize_is_in_progress_before_it_is_done(kube):
    run(kube, pod(container=requesting(cpu="1")))
    seen = []

    def note(request):
        written = request.object["status"]
        (main,) = written["containerStatuses"]
        in_progress = any(found["type"] == "PodResizeInProgress" for found in written["conditions"])
        seen.append((in_progress, main["allocatedResources"]["cpu"], main["resources"]["requests"]["cpu"]))

    kube.admit("pods/status", note)
    patch = {"spec": {"containers": [{"name": "main", **requesting(cpu="2")}]}}
    kube.patch("pod", "web", patch, type="strategic", subresource="resize")
    kube.settle()
    assert seen == [(True, "2", "1"), (False, "2", "2")]


def test_only_a_mounted_volume_holds_a_pod_back(kube):
    absent = {"name": "settings", "configMap": {"name": "absent"}}
    run(kube, pod("idle", volumes=[absent]), mounting(absent))
    assert [status(kube, "pod", name)["phase"] for name in ("idle", "web")] == ["Running", "Pending"]


def test_pod_waits_for_its_attachment(kube):
    managed = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
    kube.patch("node", "node-0", {"metadata": {"annotations": managed}})
    source = {"csi": {"driver": "disks.example.com", "volumeHandle": "1"}, "storageClassName": "disks"}
    volume = core(
        "PersistentVolume", "disk", spec=source | {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}
    )
    run(
        kube,
        volume,
        claim(storageClassName="disks"),
        mounting({"name": "data", "persistentVolumeClaim": {"claimName": "data"}}),
    )
    assert status(kube, "pod")["phase"] == "Pending"
    (attachment,) = kube.list("volumeattachments")
    kube.patch(
        "volumeattachments", attachment["metadata"]["name"], {"status": {"attached": True}}, subresource="status"
    )
    kube.settle()
    assert status(kube, "pod")["phase"] == "Running"


def test_ephemeral_container_runs_once_and_leaves_the_pod_ready(kube):
    run(kube, pod())
    kube.set_outcome("Failed", container="debug", after=60)
    added = {"spec": {"ephemeralContainers": [{"name": "debug", "image": "busybox"}]}}
    kube.patch("pod", "web", added, subresource="ephemeralcontainers")
    kube.settle()
    assert [*status(kube, "pod")["ephemeralContainerStatuses"][0]["state"]] == ["running"]
    kube.clock.advance(600)
    (debug,) = status(kube, "pod")["ephemeralContainerStatuses"]
    assert (debug["state"]["terminated"]["exitCode"], debug["restartCount"]) == (1, 0)
    assert conditions(kube, "pod")["Ready"] == "True"


def test_https_probe_trusts_any_certificate_and_names_the_version(kube):
    tls = new_server_certificate(new_authority(), ["other"]).load_into(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    agents = []

    def answer(request):
        agents.append(request.headers["User-Agent"])
        return 200, {}, b"ok"

    kube.container()(lambda c: serve_http(c.listen(8443), answer, tls))
    run(kube, pod(container={"readinessProbe": {"httpGet": {"port": 8443, "scheme": "HTTPS"}, "timeoutSeconds": 30}}))
    kube.clock.advance(11)
    assert (conditions(kube, "pod")["Ready"], agents[0]) == ("True", "kube-probe/1.34")


@pytest.mark.kubesim(nodes=2)
def test_address_is_from_the_range_of_the_node(kube):
    run(kube, pod(nodeName="node-1"))
    assert ip_address(status(kube, "pod")["podIP"]) in ip_network(kube.get("node", "node-1")["spec"]["podCIDR"])


def test_oldest_finished_pods_go_past_the_limit(kube, monkeypatch):
    monkeypatch.setattr(removal, "_MOST_FINISHED", 2)
    for name in "cab":
        run(kube, task(name))
        kube.clock.advance(2)
    kube.clock.advance(20)
    assert pod_names(kube) == ["a", "b"]


@pytest.mark.parametrize("labels", ["a=1,a=2", "a,!a", "a in (x,y),a notin (x,y)", "a>1,a<3,a!=2", "a=x,a>1"])
def test_rule_with_contradictory_labels_is_refused(kube, labels):
    kube.set_outcome("Failed", labels="a>1,a<5,a!=2,a!=4,b,b!=x,!c")
    with pytest.raises(ValueError, match="can never match"):
        kube.set_outcome("Failed", labels=labels)


def test_exception_that_no_wait_picked_up_is_raised_at_close():
    kube = kubesim.Cluster()
    kube.container()(lambda c: 1 / 0)
    kube.create(task())
    deadline = time.monotonic() + 60
    while status(kube, "pod")["phase"] != "Failed" and time.monotonic() < deadline:
        time.sleep(0.02)  # any wait of the cluster's would pick it up
    with pytest.raises(ZeroDivisionError):
        kube.close()

"""One make-believe node for the real control plane, so that its controllers see pods run.

A pod that restarts always becomes Running and Ready; any other succeeds. The annotation
`kubesim/outcome` (Running, NotReady, Succeeded, Failed) overrides that, as it does in kubesim.
"""

import contextlib
import itertools
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from .client import Api, Server

NODE = "node-0"
_hosts = itertools.count()


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def register(api: Api) -> None:
    room = {"cpu": "32", "memory": "128Gi", "pods": "1000"}
    status = {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]}
    labels = {"kubernetes.io/hostname": NODE, "kubernetes.io/os": "linux"}
    api.post("/api/v1/nodes", {"metadata": {"name": NODE, "labels": labels}, "status": status})
    api.patch(f"/api/v1/nodes/{NODE}", {"spec": {"taints": None}})


def next_status(pod: dict[str, Any]) -> dict[str, Any]:
    usual = "Running" if pod["spec"]["restartPolicy"] == "Always" else "Succeeded"
    outcome = pod["metadata"].get("annotations", {}).get("kubesim/outcome", usual)
    ready, ended = outcome == "Running", outcome in ("Succeeded", "Failed")
    state = {"terminated": {"exitCode": int(outcome == "Failed"), "finishedAt": _now()}} if ended else {"running": {}}
    return {
        "phase": outcome if ended else "Running",
        "podIP": f"198.51.100.{next(_hosts) % 250 + 1}",  # a documentation range; nothing dials it
        "conditions": [{"type": "Ready", "status": str(ready), "lastTransitionTime": _now()}],
        "containerStatuses": [
            {"name": container["name"], "image": container["image"], "ready": ready, "state": state}
            for container in pod["spec"]["containers"]
        ],
    }


def _run_pods(api: Api) -> None:
    for pod in api.get("/api/v1/pods", fieldSelector=f"spec.nodeName={NODE}")["items"]:
        metadata = pod["metadata"]
        path = f"/api/v1/namespaces/{metadata['namespace']}/pods/{metadata['name']}"
        if "deletionTimestamp" in metadata:
            api.delete(path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
        elif pod["status"]["phase"] == "Pending":
            api.patch(f"{path}/status", {"status": next_status(pod)}, "strategic")


@contextlib.contextmanager
def kubelet(server: Server) -> Iterator[None]:
    api, stop = Api(server, "kubelet"), threading.Event()

    def loop() -> None:
        with api.unrecorded():
            register(api)
            while not stop.wait(0.2):
                _run_pods(api)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        with contextlib.closing(Api(server, "probe")) as probe:
            probe.until(lambda: probe.get("/api/v1/namespaces/default/serviceaccounts/default").code == 200, 90)
        yield
    finally:
        stop.set()
        thread.join()

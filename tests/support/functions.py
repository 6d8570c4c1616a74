"""Pods whose containers are functions, and what those saw."""

import queue

from .http import Api
from .workloads import pod, run, status


def task(name="web", **options):
    return pod(name, **{"restartPolicy": "Never"} | options)


def state(kube, name="web", field="state"):
    return status(kube, "pod", name)["containerStatuses"][0][field]


def exit_code(kube, name="web"):
    return state(kube, name)["terminated"]["exitCode"]


def log(kube, name="web", **query):
    with Api(kube.kubeconfig) as api:
        return api.get(f"/api/v1/namespaces/default/pods/{name}/log", **query).ok()


def entered(kube, manifest):
    """Start a pod whose regular containers only wait, and return the first of them to look at."""
    started = queue.SimpleQueue()

    @kube.container(name=manifest["metadata"]["name"])
    def idle(c):
        started.put(c)
        c.wait()

    run(kube, manifest)
    assert not started.empty(), status(kube, "pod", manifest["metadata"]["name"])
    return started.get()


def mounting(*volumes, name="web", mount=None, **options):
    """A pod with each volume at /NAME."""
    mounts = [{"name": volume["name"], "mountPath": f"/{volume['name']}", **(mount or {})} for volume in volumes]
    container = options.pop("container", {}) | {"volumeMounts": mounts}
    return pod(name, volumes=list(volumes), container=container, **options)


def secret(name, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}

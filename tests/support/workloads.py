"""Pods, workloads and nodes for tests of the controllers, and short ways to look at them."""

from .objects import names

_APIS = {"Job": "batch/v1", "CronJob": "batch/v1"}


def template(app="web", image="web:1", outcome=None, container=None, **spec):
    metadata = {"labels": {"app": app}, "annotations": {"kubesim/outcome": outcome} if outcome else {}}
    return {
        "metadata": metadata,
        "spec": {"containers": [{"name": "main", "image": image, **(container or {})}], **spec},
    }


def pod(name="web", **options):
    made = template(**{"app": name} | options)
    return made | {"apiVersion": "v1", "kind": "Pod", "metadata": made["metadata"] | {"name": name}}


def workload(kind, pods=None, name="web", **spec):
    pods = pods or template(name)
    selector = {"matchLabels": pods["metadata"]["labels"]}
    return manifest(kind, name, selector=selector, template=pods, **spec)


def job(outcome=None, restart="Never", **spec):
    return manifest("Job", "web", template=template(outcome=outcome, restartPolicy=restart), **spec)


def manifest(kind, name, **spec):
    return {"apiVersion": _APIS.get(kind, "apps/v1"), "kind": kind, "metadata": {"name": name}, "spec": spec}


def requesting(**requests):
    return {"resources": {"requests": requests}}


def run(kube, *objects):
    for obj in objects:
        kube.create(obj)
    kube.settle()


def change(kube, resource, name="web", **spec):
    kube.patch(resource, name, {"spec": spec})
    kube.settle()


def status(kube, resource, name="web"):
    return kube.get(resource, name)["status"]


def conditions(kube, resource, name="web"):
    """Each as its status and, if it has one, its reason."""
    found = status(kube, resource, name).get("conditions", ())
    return {entry["type"]: f"{entry['status']} {entry.get('reason', '')}".strip() for entry in found}


def pod_names(kube):
    return names(kube.list("pods"))


def placement(kube, labels=""):
    return sorted(found["spec"].get("nodeName", "") for found in kube.list("pods", labels=labels))


def events(kube, reason):
    return [event["message"] for event in kube.list("events", fields=f"reason={reason}")]


def states(kube, name="web"):
    """Of each of a pod's containers: the reason for its state, or else the state."""
    found = status(kube, "pod", name)
    reports = [*found.get("initContainerStatuses", ()), *found["containerStatuses"]]
    return {r["name"]: details.get("reason", state) for r in reports for state, details in r["state"].items()}

"""Autoscalers of the Deployment `web`."""

from .workloads import requesting, run, status, template, workload

CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}}
QUEUE = {"name": "queue"}


def metric(kind, target, **source):
    target_type = next(iter(target))
    return {
        "type": kind,
        kind[0].lower() + kind[1:]: source | {"target": {"type": target_type[0].upper() + target_type[1:], **target}},
    }


def autoscaler(name="web", **spec):
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 20} | spec
    return {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": name}, "spec": spec}


def autoscaled(kube, *metrics, replicas=2, container=None, **spec):
    """Each pod asks for 100m, so that at 50% it should use 50m."""
    target = workload("Deployment", template(container=container or requesting(cpu="100m")), replicas=replicas)
    run(kube, target, autoscaler(metrics=list(metrics or [CPU]), **spec))


def replicas_after(kube, *waits):
    counts = []
    for seconds in waits:
        kube.clock.advance(seconds)
        counts.append(status(kube, "deployment")["readyReplicas"])
    return counts

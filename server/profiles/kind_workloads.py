"""The pods of a new kind cluster, under their usual names and labels."""

from collections.abc import Iterator

from ...registry.meta.objects import Object

SYSTEM = "kube-system"
_ON_THE_NODE = {
    "hostNetwork": True,
    "priorityClassName": "system-node-critical",
    "tolerations": [{"operator": "Exists"}],
}
_ON_THE_CONTROL_PLANE = {"tolerations": [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}]}


def workloads(version: str, node: str) -> Iterator[Object]:
    yield _static_pod("etcd", "registry.k8s.io/etcd:3.6.5-0", node)
    for name in ("kube-apiserver", "kube-controller-manager", "kube-scheduler"):
        yield _static_pod(name, f"registry.k8s.io/{name}:{version}", node)
    proxy = _pod_spec("kube-proxy", f"registry.k8s.io/kube-proxy:{version}") | _ON_THE_NODE
    yield from _workload("DaemonSet", SYSTEM, "kube-proxy", {"k8s-app": "kube-proxy"}, proxy)
    network = _pod_spec("kindnet-cni", "docker.io/kindest/kindnetd") | _ON_THE_NODE
    yield from _workload("DaemonSet", SYSTEM, "kindnet", {"app": "kindnet", "k8s-app": "kindnet"}, network)
    dns = _pod_spec("coredns", "registry.k8s.io/coredns/coredns:v1.12.1") | _ON_THE_CONTROL_PLANE
    dns["priorityClassName"] = "system-cluster-critical"
    yield from _workload("Deployment", SYSTEM, "coredns", {"k8s-app": "kube-dns"}, dns, replicas=2)
    name = "local-path-provisioner"
    storage = _pod_spec(name, f"docker.io/kindest/{name}") | _ON_THE_CONTROL_PLANE
    yield from _workload("Deployment", "local-path-storage", name, {"app": name}, storage)


def _pod_spec(container: str, image: str) -> Object:
    return {"containers": [{"name": container, "image": image}]}


def _static_pod(component: str, image: str, node: str) -> Object:
    metadata = {
        "name": f"{component}-{node}",
        "namespace": SYSTEM,
        "labels": {"component": component, "tier": "control-plane"},
        "annotations": {"kubernetes.io/config.source": "file", "kubernetes.io/config.mirror": component},
    }
    spec = _pod_spec(component, image) | _ON_THE_NODE | {"nodeName": node}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def _workload(kind: str, namespace: str, name: str, labels: Object, pod: Object, **more: int) -> Iterator[Object]:
    metadata = {"name": name, "namespace": namespace}
    template = {"metadata": {"labels": labels}, "spec": pod | {"serviceAccountName": name}}
    spec = {"selector": {"matchLabels": labels}, "template": template, **more}
    yield {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}
    yield {"apiVersion": "apps/v1", "kind": kind, "metadata": metadata | {"labels": labels}, "spec": spec}

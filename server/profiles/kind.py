"""What a new kind cluster has beyond a bare one. Its pods are scripted, so none of them does anything."""

import base64
from collections.abc import Iterator
from dataclasses import replace

from ...controllers.manager import Manager
from ...registry.assembly import Registry
from ...registry.meta.addresses import Network
from ...registry.meta.objects import Object
from ...registry.meta.users import ADMIN
from ...registry.rest.client import Client
from ...registry.schema.yaml_text import dump_yaml
from ..settings import ClusterSettings
from .kind_access import ADMINS
from .kind_workloads import SYSTEM, workloads

CONTROL_PLANE = "kind-control-plane"
_ROLE = "node-role.kubernetes.io/control-plane"
_RBAC = "rbac.authorization.k8s.io"
_COREFILE = """.:53 {
    errors
    health
    ready
    kubernetes cluster.local in-addr.arpa ip6.arpa
    forward . /etc/resolv.conf
    cache 30
}
"""


def with_its_defaults(settings: ClusterSettings) -> ClusterSettings:
    """kind has a node, and no metrics-server unless its user wants metrics."""
    lacks_metrics = settings.controllers == "all" and not settings.default_usage
    controllers = "all,-metrics-server" if lacks_metrics else settings.controllers
    return replace(settings, nodes=settings.nodes or 1, controllers=controllers)


async def furnish(registry: Registry, controllers: Manager, authority_pem: str) -> None:
    """Returns once the pods are ready."""
    client = Client(registry.catalog, ADMIN, "kubeadm")
    nodes = await client.list("nodes")
    await client.patch("nodes", "", CONTROL_PLANE, _control_plane(has_workers=len(nodes) > 1))
    for obj in _objects(nodes[0]["status"]["nodeInfo"]["kubeletVersion"], registry.service_ranges[0], authority_pem):
        await client.create(obj["kind"], obj)
    await controllers.settle()


def _objects(version: str, service_range: Network, authority_pem: str) -> Iterator[Object]:
    dns_address = str(service_range[10])
    yield {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "local-path-storage"}}
    yield {
        "apiVersion": f"{_RBAC}/v1",
        "kind": "ClusterRoleBinding",
        "metadata": {"name": ADMINS},
        "roleRef": {"apiGroup": _RBAC, "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"apiGroup": _RBAC, "kind": "Group", "name": ADMINS}],
    }
    yield _dns_service(dns_address)
    yield from _config_maps(version, service_range, dns_address, authority_pem)
    yield from workloads(version, CONTROL_PLANE)


def _control_plane(*, has_workers: bool) -> Object:
    """kind lets it run workloads only while it is alone."""
    spec = {"taints": [{"key": _ROLE, "effect": "NoSchedule"}]} if has_workers else {}
    return {"metadata": {"labels": {_ROLE: ""}}, "spec": spec}


def _dns_service(address: str) -> Object:
    labels = {"k8s-app": "kube-dns", "kubernetes.io/cluster-service": "true", "kubernetes.io/name": "CoreDNS"}
    ports = [
        {"name": name, "port": port, "protocol": protocol}
        for name, port, protocol in (("dns", 53, "UDP"), ("dns-tcp", 53, "TCP"), ("metrics", 9153, "TCP"))
    ]
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "kube-dns", "namespace": SYSTEM, "labels": labels},
        "spec": {"clusterIP": address, "selector": {"k8s-app": "kube-dns"}, "ports": ports},
    }


def _config_maps(version: str, service_range: Network, dns_address: str, authority_pem: str) -> Iterator[Object]:
    endpoint = f"{CONTROL_PLANE}:6443"
    networking = {"dnsDomain": "cluster.local", "podSubnet": "10.244.0.0/16", "serviceSubnet": str(service_range)}
    cluster = {"certificate-authority-data": base64.b64encode(authority_pem.encode()).decode()}
    kubeadm = {"clusterName": "kind", "controlPlaneEndpoint": endpoint, "kubernetesVersion": version}
    kubelet = {"clusterDNS": [dns_address], "clusterDomain": "cluster.local"}
    contents = {
        (SYSTEM, "coredns"): {"Corefile": _COREFILE},
        (SYSTEM, "kube-proxy"): {
            "config.conf": _file("kubeproxy.config.k8s.io/v1alpha1", "KubeProxyConfiguration", {"mode": "iptables"})
        },
        (SYSTEM, "kubeadm-config"): {
            "ClusterConfiguration": _file(
                "kubeadm.k8s.io/v1beta4", "ClusterConfiguration", kubeadm | {"networking": networking}
            )
        },
        (SYSTEM, "kubelet-config"): {
            "kubelet": _file("kubelet.config.k8s.io/v1beta1", "KubeletConfiguration", kubelet)
        },
        ("kube-public", "cluster-info"): {
            "kubeconfig": _file(
                "v1", "Config", {"clusters": [{"name": "", "cluster": cluster | {"server": f"https://{endpoint}"}}]}
            )
        },
    }
    for (namespace, name), data in contents.items():
        yield {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": name, "namespace": namespace},
            "data": data,
        }


def _file(api_version: str, kind: str, fields: Object) -> str:
    return dump_yaml({"apiVersion": api_version, "kind": kind, **fields})

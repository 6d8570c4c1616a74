"""The namespaces of a new cluster, and the ConfigMap that the API server keeps in `kube-system`."""

from collections.abc import Iterator

from ..meta.objects import Object


def objects(today: str) -> Iterator[Object]:
    for name in ("kube-system", "kube-public", "kube-node-lease", "default"):
        yield {
            "apiVersion": "v1",
            "kind": "Namespace",
            "metadata": {"name": name, "labels": {"kubernetes.io/metadata.name": name}},
            "spec": {"finalizers": ["kubernetes"]},
            "status": {"phase": "Active"},
        }
    yield {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "kube-apiserver-legacy-service-account-token-tracking", "namespace": "kube-system"},
        "data": {"since": today},
    }

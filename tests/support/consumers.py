"""Small pods, claims and services, as things that use up a namespace's room."""

CORE = "/api/v1/namespaces/{ns}"
PODS, CLAIMS = f"{CORE}/pods", f"{CORE}/persistentvolumeclaims"


def core(kind, name, metadata=None, **content):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **(metadata or {})}, **content}


def pod(name="web", container=None, metadata=None, **spec):
    containers = [{"name": "main", "image": "nginx:1", **(container or {})}]
    return core("Pod", name, {"labels": {"app": "web"}, **(metadata or {})}, spec={"containers": containers, **spec})


def claim(name="data", size="1Gi", **spec):
    usual = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return core("PersistentVolumeClaim", name, spec=usual | spec)


def service(name="web", **spec):
    return core("Service", name, spec={"selector": {"app": "web"}, "ports": [{"port": 80}], **spec})

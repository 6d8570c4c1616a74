"""The smallest valid pod, to which a test adds what it is about."""

PODS = "/api/v1/namespaces/{ns}/pods"
POD = f"{PODS}/web"
TEMPLATES = "/api/v1/namespaces/{ns}/podtemplates"


def container(name="app", **fields):
    return {"name": name, "image": "nginx:1", **fields}


def pod(name="web", annotations=None, **spec):
    metadata = {"name": name, "labels": {"app": "web"}, "annotations": annotations}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container()], **spec}}


def template(**spec):
    return {"metadata": {"name": "web"}, "template": {"spec": pod(**spec)["spec"]}}


def report(name="app", **fields):
    return {"name": name, "image": "nginx:1", "state": {"running": {}}, **fields}


def set_status(api, path=POD, **status):
    return api.patch(f"{path}/status", {"status": status})

"""A driver's devices, and the claims and pods that want them."""

from .workloads import pod, status

DRIVER = "gpu.example.com"
SHARED = [{"name": "gpu", "resourceClaimName": "gpu"}]


def resource(kind, name="gpu", **spec):
    return {"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def selecting(expression):
    return {"selectors": [{"cel": {"expression": expression}}]}


def offer(*devices, name="gpu", pool="gpus", slices=1, node="node-0", **spec):
    """A device is its entry, or just its name."""
    entries = [{"name": device} if isinstance(device, str) else device for device in devices]
    among = {"name": pool, "generation": 1, "resourceSliceCount": slices}
    return resource("ResourceSlice", name, driver=DRIVER, nodeName=node, pool=among, devices=entries or None, **spec)


def claim(name="gpu", constraints=(), **request):
    requests = [{"name": "gpu", "exactly": {"deviceClassName": "gpu", **request}}]
    return resource("ResourceClaim", name, devices={"requests": requests, "constraints": list(constraints)})


def user(name="web", **request):
    """A claim and a pod, both of this name."""
    return claim(name, **request), pod(name, resourceClaims=[{"name": "gpu", "resourceClaimName": name}])


def allocated(kube, name="gpu"):
    allocation = status(kube, "resourceclaim", name).get("allocation")
    return [result["device"] for result in allocation["devices"]["results"]] if allocation else []


def verdict(kube, name="web"):
    return next(each for each in status(kube, "pod", name)["conditions"] if each["type"] == "PodScheduled")["message"]

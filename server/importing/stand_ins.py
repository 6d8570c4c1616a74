"""What a partial dump refers to and lacks. Without it, controllers would delete or replace the pods."""

from collections import defaultdict
from collections.abc import Iterator

from ...controllers.nodes.machines import node_named
from ...controllers.runtime.owners import owner_reference
from ...registry.assembly import Registry
from ...registry.bootstrap.network import ip_address_for
from ...registry.kinds.core.service.pools import addresses_of
from ...registry.meta.objects import Object, annotations_of, controller_of, dig, labels_of
from ...registry.rest.informer import InformerFactory

_HASH, _REVISION = "pod-template-hash", "deployment.kubernetes.io/revision"


def stand_ins(registry: Registry) -> Iterator[Object]:
    """The caller stores those whose names are free."""
    informer, now = registry.informer, registry.clock.timestamp()
    yield from _nodes(registry)
    for pod in informer("pods").all():
        if account := pod["spec"].get("serviceAccountName"):
            yield _object("v1", "ServiceAccount", account, pod["metadata"]["namespace"])
    for service in informer("services").all():
        for address in addresses_of(service):
            yield ip_address_for(address, service["metadata"]["namespace"], service["metadata"]["name"], now)
    yield from _volumes(informer)
    yield from _claims(informer)
    yield from _replica_sets(informer)
    yield from _revisions(informer)


def namespace_named(name: str) -> Object:
    return _object("v1", "Namespace", name) | {"spec": {"finalizers": ["kubernetes"]}, "status": {"phase": "Active"}}


def _object(api_version: str, kind: str, name: str, namespace: str = "", **meta: object) -> Object:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace, **meta}}


def _nodes(registry: Registry) -> Iterator[Object]:
    """Each has the labels that its pods ask for, and the address that they report."""
    pods_on = defaultdict(list)
    for pod in registry.informer("pods").all():
        pods_on[pod["spec"].get("nodeName")].append(pod)
    for number, name in enumerate(sorted(filter(None, pods_on)), registry.log.count("nodes")):
        node = node_named(number, name, registry, registry.clock.timestamp())
        for pod in pods_on[name]:
            node["metadata"]["labels"] |= pod["spec"].get("nodeSelector", {})
            if address := pod["status"].get("hostIP"):
                node["status"]["addresses"][0]["address"] = address
        yield node


def _volumes(informer: InformerFactory) -> Iterator[Object]:
    for claim in informer("persistentvolumeclaims").all():
        if claim["status"].get("phase") == "Bound" and (name := claim["spec"].get("volumeName")):
            own = {
                "capacity": claim["status"].get("capacity") or claim["spec"]["resources"].get("requests"),
                "csi": {"driver": "imported.kubesim", "volumeHandle": name},
                "claimRef": {field: claim["metadata"][field] for field in ("namespace", "name", "uid")},
            }
            spec = _shared_by_claim_and_volume(claim) | own
            yield _object("v1", "PersistentVolume", name) | {"spec": spec, "status": {"phase": "Bound"}}


def _claims(informer: InformerFactory) -> Iterator[Object]:
    for volume in informer("persistentvolumes").all():
        if volume["status"].get("phase") == "Bound" and (bound := volume["spec"].get("claimRef", {})).get("name"):
            own = {"volumeName": volume["metadata"]["name"], "resources": {"requests": volume["spec"].get("capacity")}}
            claim = _object("v1", "PersistentVolumeClaim", bound["name"], bound.get("namespace"), uid=bound.get("uid"))
            yield claim | {"spec": _shared_by_claim_and_volume(volume) | own, "status": {"phase": "Pending"}}


def _shared_by_claim_and_volume(obj: Object) -> Object:
    return {field: obj["spec"].get(field) for field in ("accessModes", "storageClassName", "volumeMode")}


def _replica_sets(informer: InformerFactory) -> Iterator[Object]:
    """For a Deployment that came without any. Its newest pod is taken to have its template."""
    have_some = {owner["uid"] for owner in map(controller_of, informer("replicasets.apps").all()) if owner}
    for pod in sorted(informer("pods").all(), key=lambda pod: pod["metadata"]["creationTimestamp"], reverse=True):
        owner, digest = controller_of(pod), labels_of(pod).get(_HASH)
        if owner and digest and owner["kind"] == "ReplicaSet":
            name = owner["name"].removesuffix(f"-{digest}")
            deployment = informer("deployments.apps").get(pod["metadata"]["namespace"], name)
            if deployment and deployment["metadata"]["uid"] not in have_some:
                have_some.add(deployment["metadata"]["uid"])
                yield _replica_set(deployment, owner, digest)


def _replica_set(deployment: Object, reference: Object, digest: str) -> Object:
    template, selector = deployment["spec"]["template"], deployment["spec"]["selector"]
    labels = labels_of(template) | {_HASH: digest}
    spec = {
        "replicas": deployment["spec"]["replicas"],
        "selector": selector | {"matchLabels": selector.get("matchLabels", {}) | {_HASH: digest}},
        "template": template | {"metadata": template["metadata"] | {"labels": labels}},
    }
    annotations = {_REVISION: annotations_of(deployment).get(_REVISION, "1")}
    meta = {"uid": reference["uid"], "labels": labels, "annotations": annotations}
    return _owned_by(deployment, "ReplicaSet", reference["name"], meta) | {"spec": spec}


def _revisions(informer: InformerFactory) -> Iterator[Object]:
    """Another version of Kubernetes may hash the same template to another name, and that would restart every pod."""
    for owner in informer("statefulsets.apps").all():
        if name := dig(owner, "status", "updateRevision"):
            template = owner["spec"]["template"]
            meta = {"labels": labels_of(template) | {"controller.kubernetes.io/hash": name.rpartition("-")[2]}}
            data = {"spec": {"template": template | {"$patch": "replace"}}}
            yield _owned_by(owner, "ControllerRevision", name, meta) | {"data": data, "revision": 1}


def _owned_by(owner: Object, kind: str, name: str, meta: Object) -> Object:
    namespace = owner["metadata"]["namespace"]
    return _object("apps/v1", kind, name, namespace, ownerReferences=[owner_reference(owner)], **meta)

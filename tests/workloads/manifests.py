"""The least that each kind needs, and a way to say how a case differs from that."""

import base64

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding

KEY = ed25519.Ed25519PrivateKey.generate()
SUBJECT = x509.Name.from_rfc4514_string("CN=jane")
REQUEST = x509.CertificateSigningRequestBuilder().subject_name(SUBJECT).sign(KEY, None)
THEN, LATER = "2020-01-01T00:00:00Z", "2020-01-01T01:00:00Z"


def encoded(pem):
    return base64.b64encode(pem).decode()


def _template(restart):
    pod = {"restartPolicy": restart, "containers": [{"name": "main", "image": "web:1"}]}
    return {"metadata": {"labels": {"app": "web"}}, "spec": pod}


_SELECTED = {"spec": {"selector": {"matchLabels": {"app": "web"}}, "template": _template("Always")}}
_JOB = {"spec": {"template": _template("Never")}}
_CLAIM = {"spec": {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}}}
_SIGNING = {"request": encoded(REQUEST.public_bytes(Encoding.PEM)), "signerName": "a.io/b", "usages": ["client auth"]}
_TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
_FLOW = "flowcontrol.apiserver.k8s.io/v1"

_NAMESPACED = {
    "deployments": ("apps/v1", _SELECTED),
    "replicasets": ("apps/v1", _SELECTED),
    "statefulsets": ("apps/v1", _SELECTED),
    "daemonsets": ("apps/v1", _SELECTED),
    "controllerrevisions": ("apps/v1", {"revision": 1, "data": {}}),
    "replicationcontrollers": ("v1", {"spec": {"template": _template("Always")}}),
    "jobs": ("batch/v1", _JOB),
    "cronjobs": ("batch/v1", {"spec": {"schedule": "@daily", "jobTemplate": _JOB}}),
    "poddisruptionbudgets": ("policy/v1", {"spec": {"minAvailable": 1}}),
    "leases": ("coordination.k8s.io/v1", {}),
    "horizontalpodautoscalers": ("autoscaling/v2", {"spec": {"scaleTargetRef": _TARGET, "maxReplicas": 5}}),
    "resourceclaims": ("resource.k8s.io/v1", _CLAIM),
    "resourceclaimtemplates": ("resource.k8s.io/v1", {"spec": _CLAIM}),
}
_CLUSTER_WIDE = {
    "priorityclasses": ("scheduling.k8s.io/v1", {"value": 1}),
    "runtimeclasses": ("node.k8s.io/v1", {"handler": "runc"}),
    "certificatesigningrequests": ("certificates.k8s.io/v1", {"spec": _SIGNING}),
    "deviceclasses": ("resource.k8s.io/v1", {}),
    "resourceslices": (
        "resource.k8s.io/v1",
        {"spec": {"driver": "a.io", "nodeName": "n", "pool": {"name": "p", "resourceSliceCount": 1}}},
    ),
    "flowschemas": (_FLOW, {"spec": {"priorityLevelConfiguration": {"name": "catch-all"}}}),
    "prioritylevelconfigurations": (
        _FLOW,
        {"spec": {"type": "Limited", "limited": {"limitResponse": {"type": "Reject"}}}},
    ),
}
_KINDS = _NAMESPACED | _CLUSTER_WIDE


def collection(plural):
    version = _KINDS[plural][0]
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    return f"{root}/namespaces/{{ns}}/{plural}" if plural in _NAMESPACED else f"{root}/{plural}"


def nested(changes):
    """From `{"spec.replicas": 1}` to a merge patch."""
    patch = {}
    for dotted, value in changes.items():
        for name in reversed(dotted.split(".")):
            value = {name: value}
        patch = _merged(patch, value)
    return patch


def _merged(base, patch):
    if not isinstance(base, dict) or not isinstance(patch, dict):
        return patch
    return base | {name: _merged(base.get(name), value) for name, value in patch.items()}


def submit(api, plural, changes=None, **query):
    """The object is named after the client's namespace, which makes a cluster-wide one the test's own too."""
    body = _merged(_KINDS[plural][1] | {"metadata": {"name": api.ns}}, nested(changes or {}))
    return api.post(collection(plural), body, **query)


def stored(api, plural, changes=None):
    """Creates the object, and returns its path."""
    return f"{collection(plural)}/{submit(api, plural, changes).ok()['metadata']['name']}"


def faulty_fields(reply):
    return {cause.partition(": ")[0] for cause in reply.causes}


def holding(*types):
    return [{"type": kind, "status": "True"} for kind in types]

"""The manifests of _manifests.yaml, and where on a server they belong."""

import json
from dataclasses import dataclass
from pathlib import Path

import yaml

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
CLUSTER_SCOPED = {
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterRole",
    "ClusterRoleBinding",
    "DeviceClass",
    "FlowSchema",
    "IPAddress",
    "IngressClass",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "ResourceSlice",
    "RuntimeClass",
    "ServiceCIDR",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
    "VolumeAttributesClass",
}
NEVER_STORED = {"APIService"}  # it would show in the discovery of every other scenario


@dataclass(frozen=True)
class Sample:
    name: str
    rich: bool
    manifest: dict
    status: dict | None
    change: dict | None

    @property
    def kind(self):
        return self.manifest["kind"]

    def body(self, api):
        return own(api, self.manifest)


def _load():
    file = yaml.load(Path(__file__).with_name("_manifests.yaml").read_text(), LOADER)
    for section in ("minimal", "rich"):
        for name, manifest in file[section].items():
            status = manifest.pop("status", file["statuses"].get(manifest["kind"]))
            yield name, Sample(name, section == "rich", manifest, status, file["changes"].get(manifest["kind"]))


SAMPLES = dict(_load())


def own(api, value):
    """A copy of `value` with this scenario's name for $id, and an address of its own for $ip."""
    address = f"2001:db8::1{api.id[1:4]}:1{api.id[4:7]}:1{api.id[7:10]}"
    return json.loads(json.dumps(value).replace("$id", api.id).replace("$ip", address))


def merged(base, patch):
    """`base` after a JSON merge patch; neither is changed."""
    if not isinstance(patch, dict):
        return patch
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def sample(api, which, /, name=None, **patch):
    """The manifest called `which`, with another name or a merge patch if given."""
    return own(api, merged(merged(SAMPLES[which].manifest, patch), {"metadata": {"name": name}} if name else {}))


def collection(body):
    kind, version = body["kind"].lower(), body["apiVersion"]
    plural = (
        kind
        if kind == "endpoints"
        else kind + "es"
        if kind[-1] == "s"
        else kind[:-1] + "ies"
        if kind[-1] == "y"
        else kind + "s"
    )
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    return f"{root}/{plural}" if body["kind"] in CLUSTER_SCOPED else f"{root}/namespaces/{{ns}}/{plural}"


def location(body):
    return f"{collection(body)}/{body['metadata']['name']}"


def submit(api, body, **options):
    return api.post(collection(body), body, **options)


def expect(reply):
    """Stop the scenario unless a step that only prepares the ground has worked."""
    if reply.code >= 300:
        raise RuntimeError(f"a preparing step failed with {reply.code}: {reply.body}")
    return reply


def prepare(api, body, status=None):
    """Create `body`, give it a status if there is one, and return its path; all unrecorded."""
    with api.unrecorded():
        expect(submit(api, body))
        settle(api, body)
        if status:
            expect(api.patch(f"{location(body)}/status", {"status": status}))
    return location(body)


def settle(api, body):
    """Wait for what the API server itself writes to a new object."""
    if body["kind"] == "FlowSchema":
        api.until(lambda: api.get(location(body))["status"].get("conditions"))

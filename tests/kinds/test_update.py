"""What may change in a stored object, through the resource and through its status."""

import pytest
from kinds.manifests import assert_refused, manifest, parse, rows, stored, submit

# The kind, how it is made, the patch, and the fault.
REFUSED = """
Node | spec: {podCIDR: 10.0.0.0/24} | spec: {podCIDR: 10.0.1.0/24} | spec.podCIDRs: Forbidden
Node | spec: {providerID: a} | spec: {providerID: b} | spec.providerID: Forbidden
ConfigMap | immutable: true | data: {a: b} | data: Forbidden
Secret |  | type: other | type: ...immutable
Service |  | spec: {clusterIP: 10.96.9.9} | spec.clusterIPs[0]: ...may not change once set
NewEvent |  | note: other | message: ...immutable
EndpointSlice |  | addressType: FQDN | addressType: ...immutable
ResourceQuota |  | spec: {scopes: [BestEffort]} | spec.scopes: ...immutable
PersistentVolumeClaim |  | spec: {resources: {requests: {storage: 3Gi}}} | spec: Forbidden
PersistentVolumeClaim | spec: {storageClassName: a} | spec: {storageClassName: b} | spec: Forbidden
PersistentVolume |  | spec: {csi: {volumeHandle: other}} | spec.persistentvolumesource: Forbidden
PersistentVolume | spec: {volumeAttributesClassName: a} | spec: {volumeAttributesClassName: null} | spec...is forbidden
IngressClass |  | spec: {controller: example.com/other} | spec.controller: ...immutable
IPAddress |  | spec: {parentRef: {name: b}} | spec.parentRef: ...immutable
ServiceCIDR |  | spec: {cidrs: [10.7.0.0/24]} | spec.cidrs[0]: ...immutable
StorageClass |  | parameters: {a: b} | parameters: Forbidden
StorageClass | parameters: {} | parameters: {} | parameters: Forbidden
VolumeAttributesClass |  | driverName: other | driverName: Forbidden
CSIDriver |  | spec: {attachRequired: false} | spec.attachedRequired: ...immutable
CSINode |  | spec: {drivers: [{name: example.com, nodeID: b}]} | spec.drivers: ...immutable
CSIStorageCapacity |  | storageClassName: slow | storageClassName: ...immutable
VolumeAttachment |  | spec: {nodeName: b} | spec: ...immutable
"""
# The kind, the patch, and the generation after it.
ALLOWED = """
Node | spec: {podCIDR: 10.0.0.0/24, providerID: a} | 0
Event | message: other | 0
PersistentVolumeClaim | spec: {volumeName: disk, storageClassName: fast} | 0
PersistentVolumeClaim | spec: {resources: {requests: {storage: "2147483648"}}} | 0
PersistentVolume | spec: {csi: {controllerExpandSecretRef: {name: a, namespace: b}}} | 0
ServiceCIDR | spec: {cidrs: ["fd00:7::/112", 10.7.0.0/24]} | 0
EndpointSlice | metadata: {labels: {a: b}} | 2
Ingress | metadata: {labels: {a: b}} | 1
Ingress | spec: {ingressClassName: a} | 2
NetworkPolicy | spec: {egress: [{}]} | 2
NetworkPolicy | spec: {ingress: []} | 2
NetworkPolicy | metadata: {labels: {a: b}} | 1
CSIDriver | spec: {podInfoOnMount: true} | 1
"""
REFUSED_STATUS = """
Node | addresses: [&a {type: Hostname, address: a}, *a] | status.addresses[1]: Duplicate value
Namespace | phase: Terminating | status.Phase: Invalid value
Service | loadBalancer: {ingress: [{ip: 10.0.0.1}]} | status.loadBalancer.ingress: Forbidden
Ingress | loadBalancer: {ingress: [{hostname: 10.0.0.1}]} | status.loadBalancer.ingress[0].hostname: Invalid value
ResourceQuota | used: {pods: -1} | status.used[pods]: Invalid value
PersistentVolumeClaim | allocatedResources: {cpu: 1} | status.allocatedResources: Unsupported value
"""


@pytest.mark.parametrize(("kind", "made", "patch", "fault"), rows(REFUSED))
def test_a_fixed_field_cannot_change(api, kind, made, patch, fault):
    assert_refused(api.patch(stored(api, kind, made), parse(patch)), fault)


@pytest.mark.parametrize(("kind", "patch", "generation"), rows(ALLOWED))
def test_an_allowed_change_and_its_generation(api, kind, patch, generation):
    changed = api.patch(stored(api, kind), parse(patch), dryRun="All").ok()
    assert changed["metadata"].get("generation", 0) == int(generation)


@pytest.mark.parametrize(("kind", "status", "fault"), rows(REFUSED_STATUS))
def test_a_wrong_status_is_refused(api, kind, status, fault):
    assert_refused(api.patch(f"{stored(api, kind)}/status", {"status": parse(status)}), fault)


@pytest.mark.parametrize(("size", "code"), [("3Gi", 200), ("1500Mi", 200), ("1Gi", 422)])
def test_a_bound_claim_takes_any_size_above_its_capacity(api, size, code):
    stored(api, "StorageClass", "allowVolumeExpansion: true")
    path = stored(
        api, "PersistentVolumeClaim", "spec: {storageClassName: $ns}", "phase: Bound, capacity: {storage: 1Gi}"
    )
    assert api.patch(path, {"spec": {"resources": {"requests": {"storage": size}}}}).code == code


@pytest.mark.parametrize(("label", "code"), [("kubernetes.io/os", 200), ("kubernetes.io/arch", 422)])
def test_a_volumes_affinity_may_only_move_to_the_stable_label(api, label, code):
    def affinity(key):
        term = f"{{matchExpressions: [{{key: {key}, operator: Exists}}]}}"
        return f"spec: {{nodeAffinity: {{required: {{nodeSelectorTerms: [{term}]}}}}}}"

    path = stored(api, "PersistentVolume", affinity("beta.kubernetes.io/os"))
    assert api.patch(path, parse(affinity(label))).code == code


def test_a_refused_change_to_a_claim_is_shown_as_a_diff(api):
    refusal = api.patch(stored(api, "PersistentVolumeClaim"), {"spec": {"accessModes": ["ReadOnlyMany"]}})
    assert '\n-  "ReadWriteOnce"\n+  "ReadOnlyMany"\n' in refusal["message"]


def test_only_the_first_idle_update_of_a_claim_makes_a_revision(api):
    path = stored(api, "PersistentVolumeClaim")
    created, first, second = (reply["metadata"] for reply in (api.get(path), api.patch(path, {}), api.patch(path, {})))
    assert created["resourceVersion"] != first["resourceVersion"] == second["resourceVersion"]


def test_a_volume_records_when_its_phase_changed(api):
    long_ago = "2020-01-01T00:00:00Z"
    path = stored(api, "PersistentVolume", status=f'phase: Available, lastPhaseTransitionTime: "{long_ago}"')

    def after(**status):
        return api.patch(f"{path}/status", {"status": status})["status"]["lastPhaseTransitionTime"]

    assert after(lastPhaseTransitionTime=None) == long_ago
    assert after(phase="Bound") > long_ago


def test_the_status_of_an_attachment_cannot_change_its_labels(api):
    patch = {"metadata": {"labels": {"a": "b"}}, "status": {"attached": True}}
    attachment = api.patch(f"{stored(api, 'VolumeAttachment')}/status", patch).ok()
    assert attachment["status"]["attached"]
    assert "labels" not in attachment["metadata"]


def test_a_deleted_namespace_stays_until_it_is_finalized(api):
    path = f"/api/v1/namespaces/{api.ns}"
    namespace = api.delete(path).ok()
    assert namespace["status"]["phase"] == "Terminating"
    assert submit(api, "ConfigMap").code == 403
    assert api.patch(path, {"spec": {"finalizers": []}})["spec"] == {"finalizers": ["kubernetes"]}

    api.put(f"{path}/finalize", api.get(path).ok() | {"spec": {}}).ok()
    assert api.get(path).code == 404


@pytest.mark.parametrize(("options", "prefix"), [({}, "/registry"), ({"dryRun": "All"}, "")])
def test_an_update_with_another_uid_is_told_the_key_of_the_object(api, options, prefix):
    refusal = api.put(stored(api, "ConfigMap"), manifest(api, "ConfigMap", "metadata: {uid: other}"), **options)
    assert refusal.code == 409
    assert f"Key: {prefix}/configmaps/{api.ns}/{api.ns}, " in refusal["message"]


def test_whoever_sends_an_empty_list_that_is_always_printed_owns_it(api):
    updated = api.patch(stored(api, "EndpointSlice"), {"ports": []}, fieldManager="emptier").ok()
    owned = {entry["manager"]: entry["fieldsV1"] for entry in updated["metadata"]["managedFields"]}
    assert owned["emptier"] == {"f:ports": {}}


@pytest.mark.parametrize(("change", "generation"), [({}, 1), ({"rules": []}, 2)])
def test_an_empty_list_moves_the_generation_of_a_webhook_configuration(own_api, change, generation):
    path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
    hook = {"name": "a.example.com", "clientConfig": {"url": "https://127.0.0.1:1/"}}
    hook |= {"sideEffects": "None", "admissionReviewVersions": ["v1"]}
    own_api.post(path, {"metadata": {"name": "idle"}, "webhooks": [hook]}).ok()
    assert own_api.patch(f"{path}/idle", {"webhooks": [hook | change]})["metadata"]["generation"] == generation


def test_a_changed_source_of_a_claim_is_refused_without_a_look_at_its_group(api):
    path = stored(api, "PersistentVolumeClaim", "spec: {dataSourceRef: {apiGroup: a.io, kind: K, name: a}}")
    refusal = api.patch(path, {"spec": {"dataSource": {"apiGroup": "A_"}, "dataSourceRef": {"apiGroup": "A_"}}})
    assert [cause["field"] for cause in refusal["details"]["causes"]] == ["spec"]

"""What a create stores and answers: defaults, dropped fields, warnings, field selectors and table rows."""

import pytest
from kinds.manifests import MANIFESTS, manifest, parse, rows, stored, submit

from parity.suites._samples import collection, merged

# The kind, what is sent, and what the stored object then has; null is for a field that is not there.
STORED = """
Node | spec: {podCIDR: 10.0.0.0/24, configSource: {}} | spec: {podCIDRs: [10.0.0.0/24], configSource: null}
Node | status: {capacity: {cpu: 100u}} | status: {capacity: {cpu: 1m}, allocatable: {cpu: 1m}}
Namespace |  | spec: {finalizers: [kubernetes]}, status: {phase: Active}
Secret | stringData: {a: b} | type: Opaque, data: {a: Yg==}, stringData: null
ServiceAccount | secrets: [{name: a, namespace: b}] | secrets: [{name: a}]
Service |  | spec: {ports: [{port: 80, targetPort: 80, protocol: TCP}], ipFamilies: [IPv4], sessionAffinity: None}
EndpointSlice | ports: [{}] | ports: [{name: "", protocol: TCP}]
LimitRange |  | spec: {limits: [{type: Container, max: &two {cpu: "2"}, default: *two, defaultRequest: *two}]}
PersistentVolumeClaim | status: {phase: Bound} | spec: {volumeMode: Filesystem}, status: {phase: Pending}
PersistentVolumeClaim | spec: {dataSource: {kind: Other, name: a}} | spec: {dataSource: null, dataSourceRef: null}
PersistentVolumeClaim | spec: {dataSourceRef: {apiGroup: a.io, kind: K, name: a}} | spec: {dataSource: {kind: K}}
PersistentVolume |  | spec: {persistentVolumeReclaimPolicy: Retain}, status: {phase: Pending}
NetworkPolicy | spec: {egress: [{}]} | spec: {policyTypes: [Ingress, Egress]}
IngressClass | spec: {parameters: {kind: K, name: a}} | spec: {parameters: {scope: Cluster}}
StorageClass |  | reclaimPolicy: Delete, volumeBindingMode: Immediate
CSIDriver | spec: {nodeAllocatableUpdatePeriodSeconds: 1} | spec: {nodeAllocatableUpdatePeriodSeconds: null}
"""
WARNINGS = """
Node | spec: {podCIDR: 10.0.0.1/24} | spec.podCIDRs[0]: CIDR value "10.0.0.1/24" is ambiguous
Secret | type: kubernetes.io/tls, stringData: {tls.crt: a, tls.key: b} | tls: failed to find any PEM data
Service | spec: {externalName: a.io} | spec.externalName is ignored
Endpoints | subsets: [{addresses: [{ip: 010.0.0.1}]}] | subsets[0].addresses[0].ip: non-standard IP address
Ingress | metadata: {annotations: {kubernetes.io/ingress.class: a}} | annotation "kubernetes.io/ingress.class"
PersistentVolumeClaim | spec: {resources: {requests: {storage: 1500m}}} | spec.resources.requests[storage]: fractional
PersistentVolume | spec: {persistentVolumeReclaimPolicy: Recycle} | spec.persistentVolumeReclaimPolicy: The Recycle
CSIStorageCapacity | nodeTopology: {matchLabels: {beta.kubernetes.io/os: a}} | nodeTopology.matchLabels.beta
"""
# The kind, what is sent, a column, and its cell.
CELLS = """
Node | spec: {unschedulable: true} | Status | Unknown,SchedulingDisabled
Node | metadata: {labels: {node-role.kubernetes.io/b: "", kubernetes.io/role: a}} | Roles | a,b
Service | spec: {type: LoadBalancer} | External-IP | <pending>
NewEvent |  | Source | example.com/puller, one
Event |  | Object | pod/web
Endpoints | subsets: [{addresses: [&a {ip: 1.1.1.1}, *a, *a, *a]}] | Endpoints | 1.1.1.1,1.1.1.1,1.1.1.1 + 1 more...
EndpointSlice |  | Ports | <unset>
Ingress | spec: {rules: [{host: a}, {}, {host: b}, {host: c}, {}]} | Hosts | a,b,c + 2 more...
PersistentVolume | spec: {claimRef: {namespace: a, name: b}} | Claim | a/b
IPAddress |  | ParentRef | things/a
"""
SELECTORS = """
Node | spec.unschedulable=false | spec.unschedulable=true
Namespace | status.phase=Active | status.phase=Terminating
Secret | type=Opaque | type=other
Service | spec.type=ClusterIP | spec.clusterIP=None
Event | involvedObject.name=web | source=kubelet
NewEvent | regarding.kind=Pod | reportingController=other
"""


@pytest.mark.parametrize("kind", MANIFESTS)
def test_a_kind_is_stored_and_shown(api, kind):
    table = api.table(stored(api, kind)).ok()
    (row,) = table["rows"]
    assert row["object"]["metadata"]["name"] in row["cells"]
    assert len(row["cells"]) >= len(table["columnDefinitions"])


@pytest.mark.parametrize(("kind", "sent", "expected"), rows(STORED))
def test_defaults_are_set_and_disabled_fields_dropped(api, kind, sent, expected):
    created = submit(api, kind, sent).ok()
    assert merged(created, parse(expected)) == created


@pytest.mark.parametrize(("kind", "sent", "start"), rows(WARNINGS))
def test_a_doubtful_value_gets_a_warning(api, kind, sent, start):
    assert any(warning.startswith(start) for warning in submit(api, kind, sent).warnings)


@pytest.mark.parametrize(("kind", "sent", "column", "cell"), rows(CELLS))
def test_a_table_cell(api, kind, sent, column, cell):
    table = api.table(stored(api, kind, sent)).ok()
    names = [definition["name"] for definition in table["columnDefinitions"]]
    assert table["rows"][0]["cells"][names.index(column)] == cell


@pytest.mark.parametrize(("kind", "holds", "fails"), rows(SELECTORS))
def test_a_field_selector(api, kind, holds, fails):
    path, name = collection(manifest(api, kind)), submit(api, kind).ok()["metadata"]["name"]
    assert len(api.get(path, fieldSelector=f"metadata.name={name},{holds}")["items"]) == 1
    assert api.get(path, fieldSelector=f"metadata.name={name},{fails}")["items"] == []
    assert api.get(path, fieldSelector="spec.other=a").code == 400


def test_an_empty_list_is_stored_as_null_and_still_owned(api):
    created = submit(api, "EndpointSlice", "endpoints: []").ok()
    assert created["endpoints"] is None
    assert "f:endpoints" in created["metadata"]["managedFields"][0]["fieldsV1"]


def test_the_components_are_healthy(api):
    table = api.table("/api/v1/componentstatuses", fieldSelector="metadata.name=etcd-0")
    assert [row["cells"] for row in table["rows"]] == [["etcd-0", "Healthy", "ok", ""]]
    assert api.get("/api/v1/componentstatuses/other").code == 404


def test_only_a_create_that_is_stored_minds_a_resource_version(api):
    exported = 'metadata: {resourceVersion: "5"}'
    assert submit(api, "ConfigMap", exported, dryRun="All").ok()["metadata"]["resourceVersion"] == "5"
    assert submit(api, "ConfigMap", exported)["message"] == "resourceVersion should not be set on objects to be created"

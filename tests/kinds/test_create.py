"""What a create is refused for. Each row is a kind, a change to its manifest, and the fault."""

import pytest
from kinds.manifests import assert_refused, rows, submit

CORE = """
Node | spec: {taints: [{key: a}]} | metadata.taints[0].effect: Required value
Node | spec: {taints: [&t {key: a, effect: NoSchedule}, *t]} | metadata.taints[1]: Duplicate value...effect pair
Node | spec: {podCIDRs: [10.0.0.0/24, 10.0.1.0/24]} | spec.podCIDRs: ...one CIDR for each IP family
Node | status: {capacity: {pods: 1500m}} | status.capacity.pods: ...must be an integer
Node | metadata: {annotations: {scheduler.alpha.kubernetes.io/taints: x}} | metadata.annotations: ...beginning of value
Namespace | spec: {finalizers: [mine]} | spec.finalizers: ...nor is it fully qualified
ConfigMap | data: {a: b}, binaryData: {a: YQ==} | data[a]: ...present in binaryData
Secret | type: kubernetes.io/tls | data[tls.key]: Required value
Secret | type: kubernetes.io/dockercfg, stringData: {.dockercfg: "[]"} | data[.dockercfg]: ...interface {}
Secret | type: kubernetes.io/service-account-token | metadata.annotations[kubernetes.io/service-account.name]: Required
Service | spec: {ports: [{port: 80}, {port: 81}]} | spec.ports[1].name: Required value
Service | spec: {type: NodePort, clusterIP: None} | spec.clusterIPs[0]: ...for NodePort services
Service | spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]} | spec.ports[0].nodePort: ...30000-32767
Service | spec: {ipFamilyPolicy: RequireDualStack} | spec.ipFamilyPolicy: ...for dual-stack services
Service | spec: {type: ExternalName} | spec.externalName: Required value
Event | involvedObject: {namespace: other} | involvedObject.namespace: ...does not match event.namespace
Event | eventTime: "2024-01-01T00:00:00.000000Z" | reportingComponent: Required value
NewEvent | reportingController: null | reportingController: Required value
NewEvent | type: Odd | type: ...has invalid value: Odd
NewEvent | deprecatedCount: 1 | count: ...needs to be unset
NewEvent | series: {count: 1} | series.count: ...should be at least 2
Endpoints | subsets: [{}] | subsets[0]: Required value
Endpoints | subsets: [{addresses: [{ip: 127.0.0.1}]}] | subsets[0].addresses[0].ip: ...(127.0.0.0/8, ::1/128)
EndpointSlice | addressType: IPv6 | endpoints[0].addresses: ...must be an IPv6 address
EndpointSlice | ports: [{port: 1}, {port: 2}] | ports[1].name: Duplicate value
LimitRange | spec: {limits: [{type: Pod, default: {cpu: 1}}]} | spec.limits[0].default: Forbidden
LimitRange | spec: {limits: [{type: Pod, min: {cpu: 2}, max: {cpu: 1}}]} | spec.limits[0].min[cpu]: ...max value 1
LimitRange | spec: {limits: [{type: PersistentVolumeClaim}]} | spec.limits[0].limits: Required value
ResourceQuota | spec: {hard: {storage: 1}} | spec.hard[storage]: ...standard resource for quota
ResourceQuota | spec: {hard: {cpu: 1}, scopes: [BestEffort]} | spec.scopes: ...scope applied to resource
ResourceQuota | spec: {scopes: [Terminating, NotTerminating]} | spec.scopes: ...conflicting scopes
"""
NETWORKING = """
Ingress | spec: {defaultBackend: null} | spec: ...or `rules` must be specified
Ingress | spec: {defaultBackend: {service: {port: {name: a}}}} | spec.defaultBackend: ...port name & port number
Ingress | spec: {rules: [{host: 10.0.0.1}]} | spec.rules[0].host: ...not an IP address
Ingress | spec: {rules: [{http: {paths: [{path: /}]}}]} | spec.rules[0].http.paths[0].pathType: Required value
Ingress | spec: {rules: [{http: {paths: [{path: /a/., pathType: Exact}]}}]} | spec.rules[0]...cannot end with '/.'
IngressClass | spec: {controller: proxy} | spec.controller: Invalid value
IngressClass | spec: {parameters: {kind: K, name: a, namespace: b}} | spec.parameters.namespace: Forbidden
NetworkPolicy | spec: {ingress: [{from: [{}]}]} | spec.ingress[0].from[0]: Required value
NetworkPolicy | spec: {egress: [{ports: [{port: web, endPort: 9}]}]} | spec.egress[0].ports[0].endPort: ...non-numeric
NetworkPolicy | spec: {egress: [{to: [{ipBlock: {cidr: 1.0.0.0/8, except: [2.0.0.0/9]}}]}]} | spec...subset of `cidr`
IPAddress | metadata: {name: 010.0.0.1} | metadata.name: ...must not have leading 0s
ServiceCIDR | spec: {cidrs: [10.0.0.1/8]} | spec.cidrs[0]: ...beyond the prefix length
"""
STORAGE = """
PersistentVolumeClaim | spec: {resources: null} | spec.resources[storage]: Required value
PersistentVolumeClaim | spec: {accessModes: [ReadWriteOncePod, ReadOnlyMany]} | spec.accessModes: Forbidden
PersistentVolume | spec: {csi: null} | spec: Required value: must specify a volume type
PersistentVolume | spec: {nfs: {server: a, path: /}} | spec.csi: Forbidden
PersistentVolume | spec: {csi: null, local: {path: /a}} | spec.nodeAffinity: Required value
PersistentVolume | spec: {capacity: {cpu: 1}} | spec.capacity: Unsupported value
PersistentVolume | spec: {csi: {nodeExpandSecretRef: {name: a}}} | spec.csi.nodeExpandSecretRef.namespace: Required
StorageClass | reclaimPolicy: Recycle | reclaimPolicy: Unsupported value
StorageClass | allowedTopologies: [{}] | allowedTopologies[0].matchLabelExpressions: Duplicate value
VolumeAttributesClass | parameters: null | parameters: Required value
CSIDriver | spec: {tokenRequests: [{expirationSeconds: 5}]} | spec.tokenRequests[0].expirationSeconds: ...10 minutes
CSINode | spec: {drivers: [{name: a}]} | spec.drivers[0].nodeID: Required value
CSIStorageCapacity | capacity: -1 | capacity: ...greater than or equal to 0
VolumeAttachment | spec: {source: {inlineVolumeSpec: {}}} | spec.source: Forbidden
VolumeAttachment | spec: {source: {persistentVolumeName: null, inlineVolumeSpec: {}}} | spec.source...inline volumes
"""
ACCEPTED = """
Event | metadata: {name: "Odd:Name"}
Endpoints | subsets: null
EndpointSlice | addressType: FQDN, endpoints: [{addresses: [example.com.]}]
Ingress | spec: {rules: [{host: "*.example.com"}]}
LimitRange | spec: {limits: [{type: Pod, min: {cpu: 0}, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 9}}]}
ResourceQuota | spec: {hard: {count/jobs.batch: 1}, scopes: [BestEffort]}
Service | spec: {clusterIP: None, ports: null}
"""


@pytest.mark.parametrize(("kind", "change", "fault"), rows(CORE + NETWORKING + STORAGE))
def test_a_mistake_is_refused(api, kind, change, fault):
    assert_refused(submit(api, kind, change), fault)


@pytest.mark.parametrize(("kind", "change"), rows(ACCEPTED))
def test_an_oddity_is_accepted(api, kind, change):
    assert submit(api, kind, change).code == 201

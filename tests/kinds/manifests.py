"""A small valid manifest of each kind, and how the tables in these tests change one."""

import json
import zlib
from ipaddress import ip_address

import yaml

from parity.suites._samples import collection, location, merged

_MANIFESTS = """
Node: {apiVersion: v1}
Namespace: {apiVersion: v1, metadata: {name: $ns-other}}
ConfigMap: {apiVersion: v1}
Secret: {apiVersion: v1}
ServiceAccount: {apiVersion: v1}
Service: {apiVersion: v1, spec: {ports: [{port: 80}]}}
Event: {apiVersion: v1, involvedObject: {kind: Pod, name: web, namespace: $ns}, reason: Pulled, message: done}
NewEvent: {apiVersion: events.k8s.io/v1, kind: Event, regarding: {kind: Pod, name: web, namespace: $ns}, type: Normal,
  eventTime: "2024-01-01T00:00:00.000000Z", reason: Pulled, action: Pull, note: done,
  reportingController: example.com/puller, reportingInstance: one}
Endpoints: {apiVersion: v1, subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]}
EndpointSlice: {apiVersion: discovery.k8s.io/v1, addressType: IPv4, endpoints: [{addresses: [10.0.0.1]}]}
LimitRange: {apiVersion: v1, spec: {limits: [{type: Container, max: {cpu: "2"}}]}}
ResourceQuota: {apiVersion: v1, spec: {hard: {pods: "2"}}}
PersistentVolumeClaim: {apiVersion: v1, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
PersistentVolume: {apiVersion: v1,
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.com, volumeHandle: h}}}
Ingress: {apiVersion: networking.k8s.io/v1, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
IngressClass: {apiVersion: networking.k8s.io/v1, spec: {controller: example.com/proxy}}
NetworkPolicy: {apiVersion: networking.k8s.io/v1}
IPAddress: {apiVersion: networking.k8s.io/v1, metadata: {name: $ip}, spec: {parentRef: {resource: things, name: a}}}
ServiceCIDR: {apiVersion: networking.k8s.io/v1, spec: {cidrs: ["fd00:7::/112"]}}
StorageClass: {apiVersion: storage.k8s.io/v1, provisioner: example.com/disks}
VolumeAttributesClass: {apiVersion: storage.k8s.io/v1, driverName: example.com, parameters: {iops: "5"}}
CSIDriver: {apiVersion: storage.k8s.io/v1}
CSINode: {apiVersion: storage.k8s.io/v1, spec: {drivers: [{name: example.com, nodeID: a}]}}
CSIStorageCapacity: {apiVersion: storage.k8s.io/v1, storageClassName: fast}
VolumeAttachment: {apiVersion: storage.k8s.io/v1,
  spec: {attacher: example.com, nodeName: a, source: {persistentVolumeName: disk}}}
"""
MANIFESTS = yaml.safe_load(_MANIFESTS)


def parse(text):
    """The inside of a YAML flow mapping."""
    return yaml.safe_load(f"{{{text}}}")


def manifest(api, kind, change=""):
    """Named after the client's namespace, so that cluster-wide objects do not collide."""
    body = merged({"kind": kind, "metadata": {"name": api.ns}}, merged(MANIFESTS[kind], parse(change)))
    address = str(ip_address("fd00::") + zlib.crc32(api.ns.encode()))
    return json.loads(json.dumps(body).replace("$ns", api.ns).replace("$ip", address))


def submit(api, kind, change="", **options):
    body = manifest(api, kind, change)
    return api.post(collection(body), body, **options)


def stored(api, kind, change="", status=""):
    """The path of a new object."""
    path = location(submit(api, kind, change).ok())
    if status:
        api.patch(f"{path}/status", {"status": parse(status)}).ok()
    return path


def assert_refused(reply, fault):
    """`fault` is how one of the causes starts, then `...` and how it ends."""
    start, _, end = fault.partition("...")
    assert any(cause.startswith(start) and cause.endswith(end) for cause in reply.causes), reply.causes


def rows(table):
    return [line.split(" | ") for line in table.splitlines() if line]

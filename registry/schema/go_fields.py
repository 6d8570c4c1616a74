"""Where the real server's internal structs differ from the API's types: in the names and the order of fields."""

import re
from typing import Any

_CAPITALS = re.compile(
    "^(api|cel|uid|gce|aws|nfs|rbd|iscsi|csi|iqn|gmsa|seL|dns|ssl|http|tcp|grpc|tty|wwid|fs|fc|pd(?=N)|ip$|os$|.)"
    "|(?<=ceph)fs|(?<=storage)os"
)
_RENAMED = {
    "AzureDiskVolumeSource": {"diskURI": "DataDiskURI"},
    "GlusterfsVolumeSource": {"endpoints": "EndpointsName"},
    "ISCSIVolumeSource": {"chapAuthDiscovery": "DiscoveryCHAPAuth", "chapAuthSession": "SessionCHAPAuth"},
    "RBDVolumeSource": {"monitors": "CephMonitors", "image": "RBDImage", "pool": "RBDPool", "user": "RadosUser"},
}
# Each of these fields comes right after the other one.
_MOVED = {
    "PodSecurityContext": {"FSGroupChangePolicy": "FSGroup"},
    "PodSpec": {"SetHostnameAsFQDN": "Subdomain", "PreemptionPolicy": "Priority", "Overhead": "RuntimeClassName"},
    "Volume": {"Quobyte": "RBD"},
}
_WITHOUT_POINTERS = ("RollingUpdateDeployment", "RollingUpdateDaemonSet")
_HOST_NAMESPACES = ("HostNetwork", "HostPID", "HostIPC", "ShareProcessNamespace", "HostUsers")


def as_internal(type_name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """`type_name` has no package, and `fields` is every field of the API's type, in order."""
    renamed = _RENAMED.get(type_name.replace("PersistentVolumeSource", "VolumeSource"), {})
    fields = {renamed.get(name) or _capitalized(name): value for name, value in fields.items()}
    if type_name == "PodSpec":
        del fields["ServiceAccount"]
        namespaces = {name: fields.pop(name) for name in _HOST_NAMESPACES}
        fields["SecurityContext"] = namespaces | (fields["SecurityContext"] or {})
    elif type_name in _WITHOUT_POINTERS:
        fields = {name: value or 0 for name, value in fields.items()}
    order = list(fields)
    for name, before in _MOVED.get(type_name, {}).items():
        order.remove(name)
        order.insert(order.index(before) + 1, name)
    return {name: fields[name] for name in order}


def _capitalized(name: str) -> str:
    return _CAPITALS.sub(lambda match: match[0].upper(), name)

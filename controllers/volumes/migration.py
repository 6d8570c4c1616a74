"""The storage plugins that were once part of Kubernetes, and the CSI drivers that have taken over their work."""

from typing import NamedTuple

from ...registry.meta.objects import Object, labels_of

MIGRATED_TO = "pv.kubernetes.io/migrated-to"


class _Plugin(NamedTuple):
    name: str
    driver: str
    disk_field: str  # of its source. Empty where there is no disk to attach.


class Handle(NamedTuple):
    driver: str
    name: str  # the driver's own for a volume


PLUGINS = {  # by the source in a volume's spec
    "awsElasticBlockStore": _Plugin("kubernetes.io/aws-ebs", "ebs.csi.aws.com", "volumeID"),
    "azureDisk": _Plugin("kubernetes.io/azure-disk", "disk.csi.azure.com", "diskURI"),
    "azureFile": _Plugin("kubernetes.io/azure-file", "file.csi.azure.com", ""),
    "cinder": _Plugin("kubernetes.io/cinder", "cinder.csi.openstack.org", "volumeID"),
    "gcePersistentDisk": _Plugin("kubernetes.io/gce-pd", "pd.csi.storage.gke.io", "pdName"),
    "portworxVolume": _Plugin("kubernetes.io/portworx-volume", "pxd.portworx.com", "volumeID"),
    "vsphereVolume": _Plugin("kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com", "volumePath"),
}
DRIVERS = {plugin.name: plugin.driver for plugin in PLUGINS.values()}


def driver_of(provisioner: str) -> str:
    return DRIVERS.get(provisioner, provisioner)


def migrated_plugin(volume: Object) -> str | None:
    return next((plugin.name for source, plugin in PLUGINS.items() if source in volume["spec"]), None)


def handle_of(volume: Object) -> Handle | None:
    """Of a PersistentVolume, if a CSI driver sees to it."""
    spec, labels = volume["spec"], labels_of(volume)
    if "csi" in spec:
        return Handle(spec["csi"]["driver"], spec["csi"]["volumeHandle"])
    zones = labels.get("failure-domain.beta.kubernetes.io/zone") or labels.get("topology.kubernetes.io/zone", "")
    disks = ((source, field) for source in spec.keys() & PLUGINS.keys() if (field := PLUGINS[source].disk_field))
    return next((translated(source, spec[source][field], zones) for source, field in disks), None)


def translated(source: str, disk: str, zones: str = "") -> Handle:
    if source == "awsElasticBlockStore" and disk.startswith("aws://"):
        disk = disk.rstrip("/").rpartition("/")[2]
    elif source == "gcePersistentDisk":
        region = zones.partition("__")[0].rpartition("-")[0]
        place = f"regions/{region}" if "__" in zones else f"zones/{zones or 'UNSPECIFIED'}"
        disk = f"projects/UNSPECIFIED/{place}/disks/{disk}"
    return Handle(PLUGINS[source].driver, disk)

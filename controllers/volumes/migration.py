"""The storage plugins that were once part of Kubernetes, and the CSI drivers that have taken over their work."""

from ...registry.meta.objects import Object

MIGRATED_TO = "pv.kubernetes.io/migrated-to"

_PLUGINS = (  # the source in a volume's spec, the plugin and the driver
    ("awsElasticBlockStore", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"),
    ("azureDisk", "kubernetes.io/azure-disk", "disk.csi.azure.com"),
    ("azureFile", "kubernetes.io/azure-file", "file.csi.azure.com"),
    ("cinder", "kubernetes.io/cinder", "cinder.csi.openstack.org"),
    ("gcePersistentDisk", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"),
    ("portworxVolume", "kubernetes.io/portworx-volume", "pxd.portworx.com"),
    ("vsphereVolume", "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com"),
)
DRIVERS = {plugin: driver for _, plugin, driver in _PLUGINS}


def driver_of(provisioner: str) -> str:
    return DRIVERS.get(provisioner, provisioner)


def migrated_plugin(volume: Object) -> str | None:
    return next((plugin for source, plugin, _ in _PLUGINS if source in volume["spec"]), None)

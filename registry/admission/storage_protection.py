"""Storage gets a finalizer, which a controller takes off once nothing uses it."""

from .plugin import CREATE, Attributes, Plugin

FINALIZERS = {
    "persistentvolumes": "kubernetes.io/pv-protection",
    "persistentvolumeclaims": "kubernetes.io/pvc-protection",
    "volumeattributesclasses.storage.k8s.io": "kubernetes.io/vac-protection",
}


class StorageObjectInUseProtection(Plugin):
    concerns = dict.fromkeys(FINALIZERS, (CREATE,))

    async def mutate(self, attributes: Attributes) -> None:
        meta, finalizer = attributes.new["metadata"], FINALIZERS[attributes.resource]
        present = meta.get("finalizers") or []
        is_off = finalizer.endswith("vac-protection") and not attributes.features.on("VolumeAttributesClass")
        if finalizer not in present and not is_off:
            meta["finalizers"] = [*present, finalizer]

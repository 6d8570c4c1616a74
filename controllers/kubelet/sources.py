"""The ConfigMaps and Secrets that a pod refers to, and the kubelet's words for one that is missing."""

from base64 import b64decode

from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory

SOURCES = {"ConfigMap": "configmaps", "Secret": "secrets"}


class Lack(Exception):
    """Why a container cannot start yet. A change to the object of this kind and name may cure it."""

    def __init__(self, message: str, kind: str = "", name: str = "", volume: str = "") -> None:
        super().__init__(message)
        self.message, self.kind, self.name = message, kind, name
        self.volume = volume  # or nothing, if it is wanted for the environment

    @property
    def event(self) -> str:
        return f'MountVolume.SetUp failed for volume "{self.volume}" : {self.message}'


class Source:
    """One reference from a pod. One that is optional and missing has no keys; any other raises Lack."""

    def __init__(self, informer: InformerFactory, pod: Object, kind: str, reference: Object, volume: str = "") -> None:
        self.kind, self.reference, self._volume = kind, reference, volume
        self._namespace, self._name = pod["metadata"]["namespace"], name_in(reference)
        found = informer(SOURCES[kind]).get(self._namespace, self._name)
        if found is None and not reference.get("optional"):
            raise self._lack(f'{kind.lower()} "{self._name}" not found')
        self._data: Object = (found or {}).get("data", {})
        self._binary: Object = (found or {}).get("binaryData", {}) if volume else {}

    def all_keys(self) -> list[str]:
        return [*self._data, *self._binary]

    def has(self, key: str) -> bool:
        """Raises Lack for a key that it must have."""
        if key in self._data or key in self._binary:
            return True
        if self.reference.get("optional"):
            return False
        raise self._lack(self._without(key))

    def value(self, key: str) -> bytes:
        text = self._data.get(key) or self._binary.get(key) or ""
        return b64decode(text) if self.kind == "Secret" or key in self._binary else text.encode()

    def _without(self, key: str) -> str:
        if not self._volume:
            return f"couldn't find key {key} in {self.kind} {self._namespace}/{self._name}"
        if self.kind == "Secret":
            return f"references non-existent secret key: {key}"
        return f"configmap references non-existent config key: {key}"

    def _lack(self, message: str) -> Lack:
        return Lack(message, self.kind, self._name, self._volume)


def name_in(reference: Object) -> str:
    return str(reference.get("secretName") or reference.get("name", ""))


def reference_in(holder: Object, suffix: str = "") -> tuple[str, Object] | None:
    """The kind, and the field `configMap` or `secret` with this suffix, if the holder has either."""
    for kind, field in (("ConfigMap", "configMap"), ("Secret", "secret")):
        if (reference := holder.get(field + suffix)) is not None:
            return kind, reference
    return None


def projections_of(volume: Object) -> list[Object]:
    """A volume that is not projected is its own only source."""
    return volume["projected"].get("sources") or [] if "projected" in volume else [volume]

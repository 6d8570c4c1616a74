"""Objects under construction, which remember their earlier names, and the ways to find them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...registry.meta.objects import Object, join_api_version, split_api_version
from ..errors import ManifestError
from .scalars import text_at, texts_of

LOCAL_CONFIG = "config.kubernetes.io/local-config"
NO_NAMESPACE = "(cluster)"
# kustomize knows the kinds of Kubernetes 1.21, and puts every other kind into a namespace.
_CLUSTER_SCOPED = {
    "v1": "ComponentStatus Namespace Node PersistentVolume",
    "admissionregistration.k8s.io/v1,v1beta1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1,v1beta1": "CustomResourceDefinition",
    "apiregistration.k8s.io/v1,v1beta1": "APIService",
    "certificates.k8s.io/v1,v1beta1": "CertificateSigningRequest",
    "flowcontrol.apiserver.k8s.io/v1beta1": "FlowSchema PriorityLevelConfiguration",
    "networking.k8s.io/v1,v1beta1": "IngressClass",
    "node.k8s.io/v1,v1beta1": "RuntimeClass",
    "policy/v1beta1": "PodSecurityPolicy",
    "rbac.authorization.k8s.io/v1,v1beta1": "ClusterRole ClusterRoleBinding",
    "scheduling.k8s.io/v1,v1beta1": "PriorityClass",
    "storage.k8s.io/v1,v1beta1": "CSIDriver CSINode StorageClass VolumeAttachment",
}
CLUSTER_SCOPED = frozenset(
    (split_api_version(versions)[0], version, kind)
    for versions, kinds in _CLUSTER_SCOPED.items()
    for version in split_api_version(versions)[1].split(",")
    for kind in kinds.split()
)


class Id(NamedTuple):
    group: str
    version: str
    kind: str
    namespace: str  # never empty: `default`, or NO_NAMESPACE for a cluster-scoped kind
    name: str

    def __str__(self) -> str:
        place = "" if self.namespace in ("default", NO_NAMESPACE) else f"{self.namespace}/"
        return f"{self.kind} {place}{self.name} ({join_api_version(self.group, self.version)})"


@dataclass(eq=False)
class Resource:
    obj: Object
    origin: str = ""  # the text of the annotation that `buildMetadata` can ask for
    needs_hash: bool = False
    from_helm: bool = False
    transformations: list[str] = field(default_factory=list)  # each like `origin`
    earlier: list[Id] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)
    suffixes: list[str] = field(default_factory=list)

    @property
    def metadata(self) -> Object:
        metadata = self.obj.get("metadata")
        if not isinstance(metadata, dict):
            raise ManifestError(f"a {text_at(self.obj, 'kind')} has lost its metadata")
        return metadata

    @property
    def name(self) -> str:
        return text_at(self.metadata, "name")

    @property
    def namespace(self) -> str:
        return text_at(self.metadata, "namespace")

    @property
    def labels(self) -> dict[str, str]:
        return texts_of(self.metadata.get("labels"))

    @property
    def annotations(self) -> dict[str, str]:
        return texts_of(self.metadata.get("annotations"))

    @property
    def id(self) -> Id:
        gvk = (*split_api_version(text_at(self.obj, "apiVersion")), text_at(self.obj, "kind"))
        return Id(*gvk, NO_NAMESPACE if gvk in CLUSTER_SCOPED else self.namespace or "default", self.name)

    @property
    def ids(self) -> list[Id]:
        """Every ID that the object has had, from the original to the current one."""
        now = self.id
        return [*(Id(now.group, now.version, old.kind, old.namespace, old.name) for old in self.earlier), now]

    def remember_id(self) -> None:
        if self.id not in self.earlier:
            self.earlier.append(self.id)

    def set_metadata(self, key: str, value: str | dict[str, str]) -> None:
        """Set a field of the metadata, or remove it if the value is empty."""
        if value:
            self.metadata[key] = value
        else:
            self.metadata.pop(key, None)


def refuse_twins(resources: Iterable[Resource]) -> None:
    seen = set()
    for current in (resource.id for resource in resources):
        if current in seen:
            raise ManifestError(f"two objects have the ID {current}")
        seen.add(current)

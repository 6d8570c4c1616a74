"""The order of the output: what others depend on comes first."""

from typing import Literal

from ..errors import ManifestError
from .model import Model
from .resources import Resource

FIRST = [
    *("Namespace", "ResourceQuota", "StorageClass", "CustomResourceDefinition", "ServiceAccount", "PodSecurityPolicy"),
    *("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ConfigMap", "Secret", "Endpoints", "Service"),
    *("LimitRange", "PriorityClass", "PersistentVolume", "PersistentVolumeClaim", "Deployment", "StatefulSet"),
    *("CronJob", "PodDisruptionBudget"),
]
LAST = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]


def kind_order(
    group: str, version: str, kind: str, first: list[str] = FIRST, last: list[str] = LAST
) -> tuple[int, str]:
    """A sort key. `~` follows every letter, which puts empty parts last."""
    rank = last.index(kind) + 1 if kind in last else first.index(kind) - len(first) if kind in first else 0
    return rank, f"{group or '~G'}_{version or '~V'}_{kind or '~K'}"


class KindOrder(Model):
    order_first: list[str] = []
    order_last: list[str] = []


class SortOptions(Model):
    order: Literal["legacy", "fifo"]
    legacy_sort_options: KindOrder | None = None

    def sort(self, resources: list[Resource]) -> list[Resource]:
        if self.order == "fifo":
            if self.legacy_sort_options:
                raise ManifestError("sortOptions.legacySortOptions is set, but the order is fifo")
            return resources
        kinds = self.legacy_sort_options or KindOrder(order_first=FIRST, order_last=LAST)

        def position(resource: Resource) -> tuple[int, bool, str, str]:
            group, version, kind, _, name = resource.id
            rank, gvk = kind_order(group, version, kind, kinds.order_first, kinds.order_last)
            real_namespace = (group, kind) == ("", "Namespace")
            return rank, not real_namespace, gvk, f"{resource.namespace or '~X'}|{name}"

        return sorted(resources, key=position)

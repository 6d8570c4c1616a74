"""The parts of the default roles that come and go with a feature gate."""

from collections.abc import Callable
from typing import NamedTuple

from ..meta.objects import Object

Rows = dict[str, Object]


class Grants(NamedTuple):
    since: str  # the first version whose recorded roles have them
    roles: tuple[str, ...]  # whole, with their bindings
    covers: Callable[[str, Object], bool]  # given another role's name, whether this rule of it belongs to the gate


def _is_about_devices(role: str, rule: Object) -> bool:
    for_claims = role == "system:kube-scheduler" and rule.get("resources") == ["pods/finalizers"]
    return for_claims or rule.get("apiGroups") == ["resource.k8s.io"]


GRANTS = {
    "DynamicResourceAllocation": Grants("1.34", ("system:controller:resource-claim-controller",), _is_about_devices),
    "KubeletServiceAccountTokenForCredentialProviders": Grants(
        "1.34", (), lambda role, rule: role == "system:node" and rule.get("resources") == ["serviceaccounts"]
    ),
    "VolumeAttributesClass": Grants(
        "1.34", ("system:controller:volumeattributesclass-protection-controller",), lambda *_: False
    ),
}


def with_grants(rows: Rows, grants: Grants, source: Rows) -> Rows:
    """These roles with a gate's grants as `source` has them: an empty one takes them away."""
    rows = {key: row for key, row in rows.items() if _name(key) not in grants.roles}
    for key, row in rows.items():
        if row.get("rules"):
            added = [rule for rule in source.get(key, {}).get("rules") or () if grants.covers(_name(key), rule)]
            row["rules"] = [rule for rule in row["rules"] if not grants.covers(_name(key), rule)] + added
    return rows | {key: row for key, row in source.items() if _name(key) in grants.roles}


def widen_scheduler(rows: Rows) -> None:
    """To allocate devices, the scheduler of 1.33 is granted more than later ones."""
    rules, reading = rows["ClusterRole//system:kube-scheduler"]["rules"], ["get", "list", "watch"]
    rules.append({"verbs": reading, "apiGroups": ["resource.k8s.io"], "resources": ["devicetaintrules"]})
    for rule in rules:
        if rule.get("resources") == ["pods/finalizers"]:
            rule["verbs"] = sorted([*reading, "patch", "update"])


def _name(key: str) -> str:
    return key.rpartition("/")[2]

"""What OpenShift's fork of Kubernetes adds or switches on. It is undone, so that its server can be recorded."""

from facts import Row

_GATES = ("MinimumKubeletVersion", "RouteExternalCertificate", "StoragePerformantSecurityPolicy")
_SWITCHED_ON = {("NodeLogQuery", "beta on"): "beta off"}
_ROLES = ("system:openshift:public-info-viewer", "system:controller:service-ca-cert-publisher")
_SUBRESOURCES = ("endpoints/restricted", "endpointslices/restricted")  # in the roles about EndpointSlices


def upstream_gates(gates: dict[str, str]) -> dict[str, str]:
    return {name: _SWITCHED_ON.get((name, cell), cell) for name, cell in gates.items() if name not in _GATES}


def upstream_roles(rows: dict[str, Row]) -> dict[str, Row]:
    return {
        name: _upstream_role(row) if "endpointslice" in name else row
        for name, row in rows.items()
        if not name.endswith(_ROLES)
    }


def _upstream_role(row: Row) -> Row:
    if not row.get("rules"):
        return row
    return row | {"rules": [rule for rule in row["rules"] if not set(rule.get("resources", ())) & {*_SUBRESOURCES}]}

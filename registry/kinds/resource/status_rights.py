"""Who may change which part of a claim's status: the scheduler its allocation, and a driver its own devices."""

from ...gocompat.text import plain
from ...meta.errors import ApiError
from ...meta.field import Errors, Path, forbidden
from ...meta.objects import Object, dig, same
from ...meta.users import Access, node_of
from ...rest.backend import Authorizer
from ...rest.request import Request

_STATUS = Path("status")


def validate_status_rights(authorizer: Authorizer, request: Request, status: Object, before: Object) -> Errors:
    def refusal(verb: str, subresource: str, namespace: str = "", name: str = "") -> str:
        access = Access(request.user, verb, "resource.k8s.io", "", "resourceclaims", subresource, namespace, name)
        try:
            authorizer.authorize(access)
        except ApiError as error:
            return error.message
        return ""

    is_rebound = any(not same(status.get(name), before.get(name)) for name in ("allocation", "reservedFor"))
    if is_rebound and (why := refusal(request.verb, "binding")):
        change = "status.allocation or status.reservedFor"
        yield forbidden(_STATUS / "allocation", _needs(change, "binding", request.verb, why))
    is_local = (node := node_of(request.user)) and dig(status, "allocation", "nodeSelector") == _only(node)
    verbs = [f"{reach}-node:{request.verb}" for reach in (("associated", "arbitrary") if is_local else ("arbitrary",))]
    for driver in _changed_drivers(status, before) if "allocation" in status else ():
        if all(refusals := [refusal(verb, "driver", request.namespace, driver) for verb in verbs]):
            yield forbidden(_STATUS / "devices", _needs("status.devices", "driver", plain(verbs), refusals[0]))


def _needs(change: str, subresource: str, verb: str, why: str) -> str:
    return f'changing {change} requires resource="resourceclaims/{subresource}", verb="{verb}" permission: {why}'


def _only(node: str) -> Object:
    return {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}]}


def _changed_drivers(status: Object, before: Object) -> list[str]:
    sides = status.get("devices") or [], before.get("devices") or []
    return sorted(
        {
            report["driver"]
            for own, other in (sides, sides[::-1])
            for report in own
            if not any(same(report, each) for each in other)
        }
    )

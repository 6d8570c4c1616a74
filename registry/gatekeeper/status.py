"""The statuses that Gatekeeper's replicas would write. Here there is one replica."""

from collections.abc import Callable

from ..meta.errors import ApiError
from ..meta.objects import Object
from ..rest.client import Client
from ..rest.resources import store_of


def pod_status(obj: Object, uid_field: str, *operations: str) -> Object:
    """The entry of `status.byPod`."""
    meta = obj["metadata"]
    return {
        "id": "kubesim",
        uid_field: meta["uid"],
        "observedGeneration": meta.get("generation", 0),
        "operations": list(operations),
    }


async def write_status(client: Client, resource: str, obj: Object, status_of: Callable[[Object], Object]) -> None:
    """`status_of` is given the object as it is by then. One that has gone is passed over."""

    async def change(current: Object) -> None:
        current["status"] = status_of(current)

    try:
        request = client.request(resource, "", obj["metadata"]["name"])
        await store_of(request.endpoint.resource).modify(request, change)
    except ApiError as error:
        if error.reason != "NotFound":
            raise

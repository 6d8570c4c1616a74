"""The controls over HTTP, for the admin only: `POST /kubesim/NAME`, with the arguments as a JSON object."""

from typing import Any

import orjson
from pydantic import ValidationError, validate_call

from ...controllers.manager import NotSettled
from ...registry.meta import errors
from ...storage.errors import StorageError
from ..responses import encoded_response, object_response
from ..target import Target
from ..transport.messages import Response
from . import snapshot_file
from .api.groups import ControlApi
from .rules import ChaosRule, FaultRule, explain
from .snapshot import Snapshot

MAX_SNAPSHOT_BYTES = 2**30
_WITH_PLAIN_ARGUMENTS = (
    *("faults", "clear_faults", "drop_watches", "compact", "now", "settle", "advance"),
    *("requests", "clear_requests", "least_roles", "get", "history"),
    *("set_outcome", "set_exec", "clear_outcomes"),
    *("set_usage", "set_metric", "clear_usage", "set_logs", "append_logs"),
)


async def serve_control(controls: ControlApi, target: Target, name: str) -> Response:
    if target.http.method != "POST":
        raise errors.method_not_allowed()
    try:
        if name == "snapshot":
            taken = await controls.snapshot()
            return encoded_response(
                snapshot_file.encode(taken.records, taken.kubernetes_version), 200, "application/jsonl"
            )
        return object_response({"result": await _call(controls, target, name)})
    except ValidationError as error:
        raise errors.bad_request(explain(error)) from None
    except (ValueError, StorageError) as error:
        raise errors.bad_request(str(error)) from None
    except NotSettled as error:
        raise errors.timeout(str(error)) from None


async def _call(controls: ControlApi, target: Target, name: str) -> Any:
    if name == "restore":
        content = await target.body(MAX_SNAPSHOT_BYTES)
        return await controls.restore(Snapshot(*snapshot_file.decode(content, "the body")))
    arguments = orjson.loads(await target.body() or b"{}")
    if not isinstance(arguments, dict):
        raise errors.bad_request("the body must be a JSON object")
    if name == "fail":
        return await controls.fail(FaultRule.checked(arguments))
    if name == "chaos":
        return await controls.chaos(ChaosRule.checked(arguments))
    if name not in _WITH_PLAIN_ARGUMENTS:
        raise errors.no_such_path()
    return await validate_call(getattr(controls, name))(**arguments)

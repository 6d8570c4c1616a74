"""Probes and hooks that go to a port. Whatever host one names, only the cluster's own containers are dialled."""

import asyncio
import socket
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...registry.gocompat.text import quote
from ...registry.gocompat.times import format_duration
from ...registry.meta.objects import Object
from .pod_context import PodContext

_HOOK_TIMEOUT = 30  # a kubelet has none, but settling waits for the answer
_KINDS = ("httpGet", "tcpSocket", "grpc")


class Result(NamedTuple):
    verdict: Literal["success", "warning", "failure", "error"]
    output: str = ""


def port_fault(container: Object, handler: Object) -> str:
    """Why its port is none of the container's, or nothing."""
    port = next((handler[kind]["port"] for kind in _KINDS if kind in handler), 0)
    return "" if _number(container, port) is not None else f"strconv.Atoi: parsing {quote(str(port))}: invalid syntax"


def _number(container: Object, port: int | str) -> int | None:
    named = (entry["containerPort"] for entry in container.get("ports", ()) if entry.get("name") == port)
    return port if isinstance(port, int) else next(named, None)


@dataclass(frozen=True)
class _Target:
    context: PodContext
    host: str
    port: int
    timeout: int  # on the wall clock, as all network time-outs are

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def refusal(self) -> str:
        return f"dial tcp {self.address}: connect: connection refused"

    async def dial(self, port: int) -> socket.socket:
        if self.host in self.context.addresses:
            return await self.context.dial(port)
        if self.host in ("localhost", "127.0.0.1", "::1") and self.context.pod["spec"].get("hostNetwork"):
            return await self.context.dial(port, loopback=True)
        return await self.context.host.dial(self.host, port)


async def reach(context: PodContext, container: Object, handler: Object, timeout: int | None) -> Result:
    """A probe has a time-out, and a hook has none."""
    kind = next(kind for kind in _KINDS if kind in handler)
    action = handler[kind]
    if (port := _number(container, action["port"])) is None:
        return Result("error", port_fault(container, handler))
    target = _Target(context, action.get("host") or next(iter(context.addresses), ""), port, timeout or _HOOK_TIMEOUT)
    if kind == "httpGet":
        return await _get(target, action, is_hook=not timeout)
    if kind == "grpc":
        return await _check_health(target, action.get("service", ""))
    return await _connect(target) if timeout else Result("error", "a hook cannot be a tcpSocket")


async def _connect(target: _Target) -> Result:
    try:
        (await asyncio.wait_for(target.dial(target.port), target.timeout)).close()
    except TimeoutError:
        return Result("failure", f"dial tcp {target.address}: i/o timeout")
    except OSError:
        return Result("failure", target.refusal)
    return Result("success")


async def _get(target: _Target, action: Object, *, is_hook: bool) -> Result:
    from .http_probe import get

    url = f"{action['scheme'].lower()}://{target.address}/{action.get('path', '').removeprefix('/')}"
    agent = f"{'kube-lifecycle' if is_hook else 'kube-probe'}/{target.context.host.features.version}"
    try:
        async with asyncio.timeout(target.timeout):
            status, body = await get(target.dial, url, action.get("httpHeaders", ()), agent)
    except TimeoutError:
        why = "context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
    except ConnectionRefusedError:
        why = target.refusal
    except OSError as error:
        why = str(error)
    else:
        if is_hook or 200 <= status < 300:  # any answer will do for a hook
            return Result("success")
        if 300 <= status < 400:
            return Result("warning", f"Probe terminated redirects, Response body: {body}")
        return Result("failure", f"HTTP probe failed with statuscode: {status}")
    return Result("failure", f"Get {quote(url)}: {why}")


async def _check_health(target: _Target, service: str) -> Result:
    from .grpc_probe import check_health

    limit = format_duration(target.timeout)
    try:
        async with asyncio.timeout(target.timeout):
            state = await check_health(await target.dial(target.port), target.address, service)
    except TimeoutError:
        return Result("failure", f"timeout: health rpc did not complete within {limit}")
    except ConnectionRefusedError:
        why = f"timeout: failed to connect service {quote(target.address)} within {limit}: context deadline exceeded"
        return Result("failure", why)
    except (OSError, EOFError) as error:
        return Result("failure", f"error: health rpc probe failed: {error}")
    return (
        Result("success")
        if state == "SERVING"
        else Result("failure", f"service unhealthy (responded with {quote(state)})")
    )

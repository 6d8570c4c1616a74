"""exec and attach: a process's input, output, terminal size and exit code, on a client's connection."""

import asyncio
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial

import orjson
from aiohttp import web

from ...containers.runtime import ExecNotServed, Process, StartError, Stdio
from ...registry.egress.kubelet_client import Attachment, Kubelet
from ...registry.gocompat.text import dump_json, plain, quote
from ...registry.kinds.core.pod_streams import Command
from ...registry.meta import errors
from ...registry.meta.objects import Object
from .channel import Channel, alongside, first_of
from .command_carriers import Connected, OverSpdy, OverWebSocket
from .upgrade import is_websocket

# Clients that cannot close stdin hang up instead, and expect the command to finish with what they have sent.
_ORPHAN_SECONDS = 10.0
_SIZE = re.compile(rb"\{[^{}]*\}")
_MAX_SIZE_BYTES = 256


class _Relay:
    """The process starts first, so that a refusal can be an HTTP answer. Its streams wait here for the client's."""

    def __init__(self, command: Command) -> None:
        self._channels: Mapping[str, Channel] = {}
        self._settled = asyncio.Event()
        stdin = self._read if "stdin" in command.streams else None
        self.stdio = Stdio(partial(self._write, "stdout"), partial(self._write, "stderr"), stdin, command.tty)

    def connect(self, channels: Mapping[str, Channel]) -> None:
        self._channels = channels
        self._settled.set()

    def stop_waiting(self) -> None:
        self._settled.set()

    async def _read(self) -> bytes:
        await self._settled.wait()
        return await self._channels["stdin"].read() if self._channels else b""

    async def _write(self, name: str, data: bytes) -> None:
        await self._settled.wait()
        if name in self._channels:
            await self._channels[name].write(data)


async def serve_command(http: web.BaseRequest, kubelet: Kubelet, command: Command) -> web.StreamResponse:
    if not command.streams:
        raise errors.bad_request("you must specify at least 1 of stdin, stdout, stderr")
    carrier, relay = (OverWebSocket if is_websocket(http) else OverSpdy)(http), _Relay(command)
    with ExitStack() as cleanup:
        cleanup.callback(relay.stop_waiting)
        started = await _start(kubelet, command, relay.stdio, cleanup)
        async with carrier.connect({*command.streams, "error", *(["resize"] if command.tty else [])}) as client:
            relay.connect(client.channels)
            if status := await _outcome(command, started, client):
                await client.channels["error"].write(_report(carrier.protocol, status))
    return client.response


async def _start(
    kubelet: Kubelet, command: Command, stdio: Stdio, cleanup: ExitStack
) -> Process | Attachment | StartError:
    if command.argv is None:
        attachment = await kubelet.attach(command.pod, command.container, stdio)
        cleanup.callback(attachment.detach)
        return attachment
    if not command.argv:
        raise errors.bad_request("you must specify at least one command for the container")
    try:
        process = await kubelet.exec(command.pod, command.container, command.argv, stdio)
    except StartError as error:
        return error
    except ExecNotServed:
        raise errors.not_implemented(
            f"nothing runs commands in container {quote(command.container)} of pod {command.pod['metadata']['name']}: "
            "serve them with on_exec, or give the image a program with a root"
        ) from None
    cleanup.callback(_abandon, process)
    return process


def _abandon(process: Process) -> None:
    if not process.exited.done():
        timer = asyncio.get_running_loop().call_later(_ORPHAN_SECONDS, process.kill)
        process.exited.add_done_callback(lambda _: timer.cancel())


async def _outcome(command: Command, started: Process | Attachment | StartError, client: Connected) -> Object | None:
    """The Status to end with, or None if the client leaves first."""
    if isinstance(started, StartError):
        return errors.internal_error(f"error executing command in container: {started}").status
    async with alongside(_follow_size(client.channels.get("resize"), started.resize)):
        await first_of(started.exited, client.client_left)
    if not started.exited.done():
        return None
    if command.argv is None or not (code := started.exited.result()):
        return {"metadata": {}, "status": "Success"}
    why = f"error executing command {plain(list(command.argv))}, exit code {code}"
    return {
        "metadata": {},
        "status": "Failure",
        "message": f"command terminated with non-zero exit code: {why}",
        "reason": "NonZeroExitCode",
        "details": {"causes": [{"reason": "ExitCode", "message": str(code)}]},
    }


def _report(protocol: str, status: Object) -> bytes:
    """Before v4 there is only a failure's text."""
    if protocol.startswith(("v4.", "v5.")):
        return dump_json({key: value for key, value in status.items() if key not in ("kind", "apiVersion")})
    return str(status.get("message", "")).encode()


async def _follow_size(channel: Channel | None, resize: Callable[[int, int], None]) -> None:
    rest = b""
    while channel and (data := await channel.read()):
        sizes, rest = read_sizes(rest + data)
        for size in sizes:
            resize(*size)


def read_sizes(data: bytes) -> tuple[list[tuple[int, int]], bytes]:
    """The widths and heights in a run of JSON objects, and the start of an object that is not whole yet."""
    sizes = []
    for text in _SIZE.findall(data):
        with suppress(ValueError):
            fields = {name.lower(): value for name, value in orjson.loads(text).items()}
            size = fields.get("width", 0), fields.get("height", 0)
            if all(type(side) is int and 0 <= side < 2**16 for side in size):
                sizes.append(size)
    return sizes, data.rpartition(b"}")[2][-_MAX_SIZE_BYTES:]

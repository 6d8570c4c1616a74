"""port-forward: TCP connections to a pod's loopback address.

Over SPDY, bare or inside a WebSocket, the client opens two streams for each connection. Over a WebSocket's own
channels there is one connection for each port in the query.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from typing import Any

from aiohttp import web

from ...registry.egress.kubelet_client import Kubelet, NotRunning
from ...registry.kinds.core.pod_streams import Ports, parse_port
from ...registry.meta import errors
from ...registry.meta.objects import Object
from .channel import CHUNK_BYTES, Channel, alongside, copy, first_of
from .limit import StreamLimit
from .spdy import SpdyConnection, Stream
from .upgrade import Pipe, WebSocket, is_websocket, negotiate_spdy, switch_protocols
from .websocket_channels import V4_PROTOCOLS, WebSocketChannels

_PROTOCOL = "portforward.k8s.io"
_TUNNELLED = f"SPDY/3.1+{_PROTOCOL}"
_MAX_PORTS = 128  # each takes two of the channels that one byte can number

Forward = Callable[[int, Channel, Channel], Coroutine[Any, Any, None]]


async def serve_port_forward(
    http: web.BaseRequest, kubelet: Kubelet, limit: StreamLimit, wanted: Ports
) -> web.StreamResponse:
    forward = _Forwarder(kubelet, limit, wanted.pod).forward
    if not is_websocket(http):
        response, pipe = await switch_protocols(http, negotiate_spdy(http, [_PROTOCOL])[1])
        await _StreamPairs(forward).serve(pipe)
        return response
    socket = WebSocket(http, (_TUNNELLED, *V4_PROTOCOLS, ""))
    if socket.protocol == _TUNNELLED:
        await socket.open()
        await _StreamPairs(forward).serve(socket)
    else:
        await _serve_channels(socket, wanted.ports, forward)
    await socket.response.close()
    return socket.response


class _Forwarder:
    def __init__(self, kubelet: Kubelet, limit: StreamLimit, pod: Object) -> None:
        self._kubelet = kubelet
        self._limit = limit
        self._pod = pod

    async def forward(self, port: int, data: Channel, error: Channel) -> None:
        """Until the pod closes the connection."""
        try:
            async with self._connection(port) as (reader, writer), alongside(_send(data, writer)):
                with suppress(ConnectionError):
                    await copy(partial(reader.read, CHUNK_BYTES), data.write)
        except (OSError, NotRunning, errors.ApiError) as fault:
            refused = f"failed to connect to localhost:{port}: dial tcp4 127.0.0.1:{port}: connect: connection refused"
            meta, why = self._pod["metadata"], refused if isinstance(fault, ConnectionRefusedError) else fault
            await error.write(f"error forwarding port {port} to pod {meta['name']}, uid {meta['uid']}: {why}".encode())
        finally:
            data.end_input()

    @asynccontextmanager
    async def _connection(self, port: int) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
        with self._limit.slot():
            reader, writer = await asyncio.open_connection(
                sock=await self._kubelet.dial(self._pod, port, loopback=True)
            )
            with closing(writer):
                yield reader, writer


async def _send(data: Channel, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while (chunk := await data.read()) and not writer.is_closing():
            writer.write(chunk)
            await writer.drain()
        if not writer.is_closing():
            writer.write_eof()
    data.end_input()


async def _serve_channels(socket: WebSocket, ports: list[int], forward: Forward) -> None:
    if not ports:
        raise errors.bad_request('query parameter "port" is required')
    if len(ports) > _MAX_PORTS:
        raise errors.bad_request(f"at most {_MAX_PORTS} ports can be forwarded over one WebSocket")
    await socket.open()
    numbered = WebSocketChannels(socket, 2 * len(ports), readable=range(0, 2 * len(ports), 2))
    for number, channel in enumerate(numbered.channels):
        await channel.send(ports[number // 2].to_bytes(2, "little"))

    async def forward_all() -> None:
        await asyncio.gather(*map(forward, ports, numbered.channels[::2], numbered.channels[1::2]))

    async with alongside(numbered.receive()) as receiving, alongside(forward_all()) as forwarding:
        await first_of(receiving, forwarding)


class _StreamPairs:
    def __init__(self, forward: Forward) -> None:
        self._forward = forward
        self._halves: dict[str, Stream] = {}  # by request, until the other half comes
        self._tasks: set[asyncio.Task[None]] = set()

    async def serve(self, pipe: Pipe) -> None:
        try:
            await SpdyConnection(pipe, self._wants, self._opened).receive()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _wants(self, stream: Stream) -> bool:
        other = self._halves.get(_request_id(stream))
        is_missing = stream.type in ("data", "error") and not (other and other.type == stream.type)
        return is_missing and parse_port(stream.headers.get("port", "")) is not None

    def _opened(self, stream: Stream) -> None:
        request = _request_id(stream)
        if other := self._halves.pop(request, None):
            task = asyncio.create_task(self._serve_pair(*sorted((stream, other), key=lambda half: half.type)))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        else:
            self._halves[request] = stream
            stream.closed.add_done_callback(lambda _: self._halves.pop(request, None))

    async def _serve_pair(self, data: Stream, error: Stream) -> None:
        error.end_input()
        async with alongside(self._forward(int(data.headers["port"]), data, error)) as forwarding:
            await first_of(forwarding, data.closed)
        await data.close()
        await error.close()


def _request_id(stream: Stream) -> str:
    """Old clients send none, and open the data stream straight after the error stream."""
    return stream.headers.get("requestid") or str(stream.number - 2 * (stream.type == "data"))

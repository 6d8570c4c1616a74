"""What a Service's `healthCheckNodePort` tells a load balancer: whether this node has a ready endpoint."""

import asyncio
import json
import socket
from collections.abc import Callable, Iterable

from ...registry.meta.objects import Object
from .indexes import is_ready


async def answer_health_check(
    service: Object, node: str, slices: Callable[[], Iterable[Object]], client: socket.socket, _: str
) -> None:
    loop = asyncio.get_running_loop()
    await loop.sock_recv(client, 2**16)  # every request has the same answer
    endpoints = (endpoint for each in slices() for endpoint in each.get("endpoints") or ())
    count = len({each["addresses"][0] for each in endpoints if each.get("nodeName") == node and is_ready(each)})
    name = {field: service["metadata"][field] for field in ("namespace", "name")}
    body = json.dumps({"service": name, "localEndpoints": count, "serviceProxyHealthy": True}, indent="\t")
    head = (
        f"HTTP/1.1 {'200 OK' if count else '503 Service Unavailable'}",
        "Content-Type: application/json",
        f"X-Load-Balancing-Endpoint-Weight: {count}",
        f"Content-Length: {len(body)}",
        "Connection: close",
    )
    await loop.sock_sendall(client, "\r\n".join((*head, "", body)).encode())

"""HTTP to a pod, over a socket that the kubelet hands over. The URL's host is never looked up or dialled."""

import asyncio
import ssl
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler

from .endpoints import Backend
from .kubelet_client import KubeletClient, NotRunning


class PodConnector(aiohttp.BaseConnector):
    def __init__(self, kubelet_client: KubeletClient, backend: Backend) -> None:
        super().__init__(force_close=True)
        self._kubelet_client = kubelet_client
        self._backend = backend

    async def _create_connection(self, req: aiohttp.ClientRequest, traces: Any, timeout: Any) -> ResponseHandler:
        tls: dict[str, Any] = {"ssl": req.ssl, "server_hostname": req.server_hostname or req.host}
        try:
            sock = await self._kubelet_client.kubelet.dial(*self._backend)
            _, protocol = await asyncio.get_running_loop().create_connection(
                self._factory, sock=sock, **(tls if req.is_ssl() else {})
            )
        except NotRunning:
            raise aiohttp.ClientConnectorError(req.connection_key, ConnectionRefusedError()) from None
        except ssl.CertificateError as error:
            raise aiohttp.ClientConnectorCertificateError(req.connection_key, error) from error
        except OSError as error:
            raise aiohttp.ClientConnectorError(req.connection_key, error) from error
        return protocol

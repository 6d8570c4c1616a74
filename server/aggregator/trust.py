"""The ConfigMap from which another API server learns whom to believe about its callers."""

from pathlib import Path

import orjson

from ...registry.assembly import Registry
from ...registry.bootstrap.placeholder import AUTHORITY, FRONT_PROXY_AUTHORITY
from ...registry.bootstrap.planting import Values
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.rest.client import server_client
from ...storage.record import Change, key_of
from ..credentials import Credentials

FRONT_PROXY = "front-proxy-client"
USER, UID, GROUP, EXTRA = "X-Remote-User", "X-Remote-Uid", "X-Remote-Group", "X-Remote-Extra-"
_NAMESPACE, _NAME = "kube-system", "extension-apiserver-authentication"
_KEY = key_of(_NAMESPACE, _NAME)
_LISTS = {
    "allowed-names": FRONT_PROXY,
    "username-headers": USER,
    "uid-headers": UID,
    "group-headers": GROUP,
    "extra-headers-prefix": EXTRA,
}


class TrustPublisher:
    """It puts the ConfigMap right after an edit, a delete, or a restore from another cluster."""

    def __init__(self, registry: Registry, credentials: Credentials, client_ca: Path | None) -> None:
        self._registry = registry
        self._clients = credentials.authority.certificate_pem + (client_ca.read_text() if client_ca else "")
        self._proxy = credentials.front_proxy_authority.certificate_pem

    async def start(self) -> None:
        if self._registry.fresh:
            values: Values = {AUTHORITY: self._clients, FRONT_PROXY_AUTHORITY: self._proxy}
            await self._registry.plant([_config_map(AUTHORITY, FRONT_PROXY_AUTHORITY)], "kube-apiserver", _KEY, values)
        else:
            await self._repair()
        self._registry.log.listen("configmaps", self._changed)

    def _changed(self, change: Change) -> None:
        if change.key == _KEY:
            self._registry.spawn(self._repair())

    async def _repair(self) -> None:
        record, client = self._registry.log.get("configmaps", _KEY), server_client(self._registry.catalog)
        wanted = _config_map(self._clients, self._proxy)
        try:
            if record is None:
                await client.create("configmaps", wanted)
            elif (stored := orjson.loads(record.data)).get("data") != wanted["data"]:
                await client.update("configmaps", stored | {"data": wanted["data"]})
        except ApiError:
            pass  # a later write has won and is repaired in turn, or admission forbids the repair


def _config_map(client_authorities: str, proxy_authority: str) -> Object:
    lists = {f"requestheader-{name}": f'["{value}"]' for name, value in _LISTS.items()}
    data = lists | {"client-ca-file": client_authorities, "requestheader-client-ca-file": proxy_authority}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": _NAME, "namespace": _NAMESPACE}, "data": data}

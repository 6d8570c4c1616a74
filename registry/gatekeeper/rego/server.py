"""One `opa run --server`, on a socket in a private folder. It ends when its input does, so it cannot outlive us."""

import asyncio
import tempfile
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from subprocess import DEVNULL, PIPE
from urllib.parse import quote

import aiohttp
import orjson
from yarl import URL

from ...meta.objects import Object
from ..errors import RuleError
from .bundle import Bundle
from .compiler import START_SECONDS, bare_environment, describe_error, find_opa

Inventory = Mapping[tuple[str, ...], Object]  # by their paths below data.inventory

_TETHERED = 'exec 3<&0; (read _ <&3; /bin/rm -rf -- "$0"; kill -9 0) 2>/dev/null & exec "$@"'
_OPTIONS = ("--server", "--addr=unix://socket", "--skip-version-check", "--log-level=error", "--bundle")
_FEW_CHANGES = 20


class Server:
    def __init__(self, process: asyncio.subprocess.Process, socket: Path, bundles: Collection[Bundle]) -> None:
        self.bundles = {bundle.name for bundle in bundles}
        self._process = process
        self._session = aiohttp.ClientSession(connector=aiohttp.UnixConnector(str(socket)))
        self._inventory: Inventory = {}

    @classmethod
    async def start(cls, bundles: Collection[Bundle]) -> "Server":
        command = [find_opa(), "run", *_OPTIONS, *(bundle.name for bundle in bundles)]
        folder = Path(tempfile.mkdtemp(prefix="kubesim-rego-"))
        for bundle in bundles:
            bundle.write(folder)
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", _TETHERED, str(folder), *command),
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            cwd=folder,
            env=bare_environment(),
            start_new_session=True,
        )
        server = cls(process, folder / "socket", bundles)
        try:
            await server._become_ready()
        except BaseException:
            await server.stop()
            raise
        return server

    async def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        await self._session.close()
        await self._process.wait()

    async def query(self, bundle: Bundle, given: Object, options: str) -> Object:
        return await self._call("POST", f"templates/{bundle.name}/hooks/results?{options}", {"input": given})

    async def hold(self, inventory: Inventory) -> None:
        """Make it `data.inventory`. An object that has not changed is the same dict as before."""
        changed = [path for path, obj in inventory.items() if self._inventory.get(path) is not obj]
        if len(changed) > _FEW_CHANGES or not self._inventory.keys() <= inventory.keys():
            await self._call("PUT", "inventory", _nested(inventory))
        else:
            for path in changed:
                await self._call(
                    "PUT", "/".join(quote(step, safe="") for step in ("inventory", *path)), inventory[path]
                )
        self._inventory = inventory

    async def _become_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._process.returncode is None and time.monotonic() < deadline:
            try:
                await self._call("PUT", "inventory", {})
                return
            except aiohttp.ClientConnectorError as error:
                if not isinstance(error.os_error, FileNotFoundError | ConnectionRefusedError):
                    raise
                await asyncio.sleep(0.005)
        raise RuleError("opa did not start")

    async def _call(self, method: str, path: str, body: Object) -> Object:
        url = URL(f"http://opa/v1/data/{path}", encoded=True)
        async with self._session.request(method, url, data=orjson.dumps(body)) as response:
            answer: Object = orjson.loads(await response.read() or b"{}")
        if not response.ok:
            raise RuleError("\n".join(map(describe_error, answer.get("errors") or [answer])))
        return answer


def _nested(inventory: Inventory) -> Object:
    tree: Object = {}
    for (*parents, name), obj in inventory.items():
        branch = tree
        for step in parents:
            branch = branch.setdefault(step, {})
        branch[name] = obj
    return tree

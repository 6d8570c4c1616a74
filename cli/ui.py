"""`kubesim ui`. It serves the page itself, so that a browser needs neither the cluster's CA nor the admin's token."""

import asyncio
import os
import secrets
import socket
import webbrowser

import orjson
from aiohttp import web

from ..manifests.errors import ManifestError
from ..server.loop import until_stopped
from ..server.trace import page
from .console import CommandError, Switch, tell
from .remote import Remote

_LOOPBACK = "127.0.0.1"
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}


def ui(*, port: int = 0, open: Switch = False, show_secrets: Switch = False, remote: Remote | None = None) -> None:
    """Show the running server's trace live, until Ctrl-C. It prints the address, which holds a token.

    Parameters
    ----------
    port
        The port to listen on, at 127.0.0.1. 0 takes any free one.
    open
        Open the address in your browser.
    show_secrets
        Do not mask the values of Secrets, and tokens.
    """
    site = _Site(remote or Remote(), show_secrets)
    site.document()  # recording starts now, and a wrong kubeconfig is reported now
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        why = os.strerror(number) if (number := getattr(error, "errno", None)) else error
        raise CommandError(f"cannot listen on port {port}: {why}") from None
    with listener:
        until_stopped(_serve(site, listener, open))


class _Site:
    def __init__(self, remote: Remote, show_secrets: bool) -> None:
        self.token = secrets.token_urlsafe(24)
        self._remote = remote
        self._arguments = {"title": "Live cluster", "live": True, "show_secrets": show_secrets}

    def document(self, known: str = "") -> bytes:
        return self._remote.send("trace", orjson.dumps(self._arguments | {"known": known}))

    async def handle(self, http: web.BaseRequest) -> web.Response:
        if not secrets.compare_digest(http.query.get("token", "").encode(errors="replace"), self.token.encode()):
            return web.Response(status=401, text="Open the address that `kubesim ui` printed, with its token.\n")
        if http.method != "GET" or http.path not in ("/", "/document"):
            return web.Response(status=404, text="There is no such page.\n")
        try:
            document = await asyncio.to_thread(self.document, "" if http.path == "/" else http.query.get("known", ""))
        except (CommandError, ManifestError) as error:
            return web.Response(status=502, text=f"{error}\n", headers=_HEADERS)
        if http.path == "/":
            return web.Response(body=page.render(orjson.loads(document)), content_type="text/html", headers=_HEADERS)
        return web.Response(body=document, content_type="application/json", headers=_HEADERS)


async def _serve(site: _Site, listener: socket.socket, opens_browser: bool) -> None:
    runner = web.ServerRunner(web.Server(site.handle, access_log=None), shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?token={site.token}"
        tell("the trace is live at this address, until Ctrl-C:")
        print(address, flush=True)
        if opens_browser:
            await asyncio.to_thread(webbrowser.open, address)
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()

"""The server's side of TLS. It holds nothing back, so flow control is the socket's own.

The event loops' own layers queue in both directions and read until OpenSSL raises, which doubles a request's cost.
"""

import asyncio
import socket
import ssl
from contextlib import suppress
from typing import Any, cast

HANDSHAKE_SECONDS = 60.0
CLOSING_SECONDS = 30.0  # for the client to take what is left and hang up
_RECORD_BYTES = 16 * 1024
_STEP_BYTES = 128 * 1024  # OpenSSL's buffer keeps the largest size that it has had
_HTTP_STARTS = (b"GET /", b"HEAD ", b"POST ", b"PUT /", b"OPTIO")  # those that the real server knows
_NOT_TLS = b"HTTP/1.0 400 Bad Request\r\n\r\nClient sent an HTTP request to an HTTPS server.\n"


class TlsTransport(asyncio.Transport, asyncio.Protocol):
    """The protocol of a socket and, once the handshake is over, the transport of `protocol`."""

    def __init__(self, context: ssl.SSLContext, protocol: asyncio.Protocol, connected: set["TlsTransport"]) -> None:
        """It is in `connected` for as long as it has a socket."""
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        super().__init__({"sslcontext": context, "ssl_object": self._tls})
        self.certificate: bytes | None = None  # the client's, verified, in DER
        self._protocol, self._connected = protocol, connected
        self._established = self._closing = False

    # What the socket calls.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)
        self._connected.add(self)
        self._deadline = asyncio.get_running_loop().call_later(HANDSHAKE_SECONDS, self.abort)
        with suppress(OSError):  # the client has gone already
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def data_received(self, data: bytes) -> None:
        if not self._established and (self._closing or data.startswith(_HTTP_STARTS)):
            self._refuse_http()
            return
        self._incoming.write(data)
        text, goes_on = self._decrypt()
        if self._outgoing.pending:  # a step of the handshake, or an alert
            self._flush()
        if text and not self._closing:
            self._protocol.data_received(text)
        if not goes_on:
            self.eof_received()

    def eof_received(self) -> None:
        self.close()
        self._socket.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closing = True
        self._deadline.cancel()
        self._connected.discard(self)
        protocol, self._protocol = self._protocol, asyncio.Protocol()  # the two refer to each other
        if self._established:
            protocol.connection_lost(exc)

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()

    def _decrypt(self) -> tuple[bytes, bool]:
        """The text of the records that are whole, and whether more may come."""
        records: list[bytes] = []
        try:
            if not self._established:
                self._shake_hands()
            while self._incoming.pending:
                if not (record := self._tls.read(_RECORD_BYTES)):
                    return b"".join(records), False
                records.append(record)
        except ssl.SSLError as error:
            return b"".join(records), isinstance(error, ssl.SSLWantReadError)
        return b"".join(records), True

    def _shake_hands(self) -> None:
        self._tls.do_handshake()
        self._deadline.cancel()
        self._established, self.certificate = True, self._tls.getpeercert(binary_form=True)
        self._protocol.connection_made(self)

    def _refuse_http(self) -> None:
        """The rest of the request is read and dropped, as in `close`."""
        if not self._closing:
            self._closing = True
            self._socket.write(_NOT_TLS)
            self._socket.write_eof()

    def _flush(self) -> None:
        data = self._outgoing.read()
        if not self._socket.is_closing():
            self._socket.write(data)

    # What the protocol calls.

    def write(self, data: bytes | bytearray | memoryview) -> None:
        while data and not (self._closing or self._socket.is_closing()):
            written = self._tls.write(data if len(data) <= _STEP_BYTES else memoryview(data)[:_STEP_BYTES])
            self._socket.write(self._outgoing.read())
            data = memoryview(data)[written:] if written < len(data) else b""

    def close(self) -> None:
        """The socket stays open until the client hangs up, since a reset could cost it the last answer."""
        if self.is_closing():
            return
        self._closing = True
        with suppress(ssl.SSLError):
            self._tls.unwrap()
        self._flush()
        self._socket.resume_reading()
        self._deadline.cancel()
        self._deadline = asyncio.get_running_loop().call_later(CLOSING_SECONDS, self.abort)

    def abort(self) -> None:
        self._closing = True
        self._socket.abort()

    def is_closing(self) -> bool:
        return self._closing or self._socket.is_closing()

    def pause_reading(self) -> None:
        if not self._closing:
            self._socket.pause_reading()

    def resume_reading(self) -> None:
        self._socket.resume_reading()

    def get_write_buffer_size(self) -> int:
        return self._socket.get_write_buffer_size()

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        return super().get_extra_info(name) or self._socket.get_extra_info(name, default)

    def get_protocol(self) -> asyncio.Protocol:
        return self._protocol

    def set_protocol(self, protocol: asyncio.BaseProtocol) -> None:
        self._protocol = cast(asyncio.Protocol, protocol)

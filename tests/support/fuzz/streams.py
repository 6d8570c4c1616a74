"""Random input for what reads a stream's frames, and the pages that pass through a proxy."""

import contextlib

from kubesim.server.streams import links
from kubesim.server.streams.remote_command import read_sizes
from kubesim.server.streams.spdy_frames import FrameReader, ProtocolError
from kubesim.server.streams.websocket_channels import read_message

from ..streams import SpdyEncoder, header_block
from .wire import JSON_PIECES, damaged

BYTES = [chr(byte) for byte in range(12)]
HTML_PIECES = [*"<>\"'= /&\n", "<a ", "href=", "<img src=", "<!--", "-->", "<script>", "</script>", "//[", "/x", "&#0;"]


def frames_in(pieces):
    reader, frames = FrameReader(), []
    try:
        for piece in pieces:
            frames.extend(reader.feed(piece))
    except ProtocolError:
        frames.append("refused")
    return frames


def spdy_frames(rng):
    """How the bytes are cut into pieces makes no difference."""
    spdy = SpdyEncoder()
    block = damaged(rng, header_block({"streamtype": "data", "port": "80"}), BYTES)
    data = (
        spdy.open(1, block) + spdy.data(1, b"hello") + spdy.control(rng.randrange(11), rng.randbytes(rng.randrange(12)))
    )
    data = damaged(rng, data, BYTES)
    cut = rng.randrange(len(data) + 1)
    assert frames_in([data]) == frames_in([data[:cut], data[cut:]])


def channel_messages(rng):
    protocol = rng.choice(["", "v5.channel.k8s.io", "base64.channel.k8s.io"])
    message = damaged(rng, rng.choice([b"\xff\x00", b"0aGk=", b"\x00hi"]), BYTES) or b"\xff"
    with contextlib.suppress(ValueError):
        _, data = read_message(protocol, message)
        assert data is not None or (protocol.startswith("v5") and len(message) == 2)


def terminal_sizes(rng):
    sizes, _ = read_sizes(damaged(rng, b'{"Width":80,"Height":24}\n' * 2, JSON_PIECES))
    assert all(0 <= side < 2**16 for size in sizes for side in size)


def proxied_pages(rng):
    page = damaged(rng, "".join(rng.choices(HTML_PIECES, k=rng.randrange(16))).encode(), HTML_PIECES)
    assert links.rewrite_page(page, "", lambda link: link) == page
    links.rewrite_page(page, rng.choice(["", "gzip", "br"]), lambda link: links.through_proxy("/proxy", (), link))


TARGETS = {target.__name__: target for target in (spdy_frames, channel_messages, terminal_sizes, proxied_pages)}

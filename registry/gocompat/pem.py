"""PEM as Go reads it: text around the blocks is ignored, and so is a block that is damaged."""

import base64
import binascii
from typing import NamedTuple


class Block(NamedTuple):
    type: str
    data: bytes
    has_headers: bool


def pem_blocks(text: bytes) -> list[Block]:
    blocks = (_read_block(part) for part in (b"\n" + text).split(b"\n-----BEGIN ")[1:])
    return [block for block in blocks if block]


def _read_block(text: bytes) -> Block | None:
    title, *lines = (line.rstrip(b" \t\r") for line in text.split(b"\n"))
    if not title.endswith(b"-----") or b"-----END " + title not in lines:
        return None
    lines = lines[: lines.index(b"-----END " + title)]
    headers = next((index for index, line in enumerate(lines) if b":" not in line), len(lines))
    try:
        data = base64.b64decode(b"".join(lines[headers:]).translate(None, b" \t\r"), validate=True)
    except binascii.Error:
        return None
    return Block(title[:-5].decode(errors="replace"), data, headers > 0)

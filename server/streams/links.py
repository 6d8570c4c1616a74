"""Links and redirects in what a pod answers, made to lead through the proxy again."""

import html
import posixpath
import re
import zlib
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

MAX_PAGE_BYTES = 16 * 2**20

_LINKS = {
    "a": "href",
    "applet": "codebase",
    "area": "href",
    "audio": "src",
    "base": "href",
    "blockquote": "cite",
    "body": "background",
    "button": "formaction",
    "command": "icon",
    "del": "cite",
    "embed": "src",
    "form": "action",
    "frame": "longdesc src",
    "head": "profile",
    "html": "manifest",
    "iframe": "longdesc src",
    "img": "longdesc src usemap",
    "input": "src usemap formaction",
    "ins": "cite",
    "link": "href",
    "object": "classid codebase data usemap",
    "q": "cite",
    "script": "src",
    "source": "src",
    "video": "poster src",
}
_RAW_TEXT = ("script", "style", "textarea", "title")
# A comment or a start tag. Neither fails once it has begun, so no text is scanned twice.
_MARKUP = re.compile(r"""<!--.*?(?:-->|\Z)|<([a-zA-Z][^\s/>]*+)((?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+)""", re.DOTALL)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_WINDOW_BITS = {"gzip": 16 + zlib.MAX_WBITS, "deflate": -zlib.MAX_WBITS}

Rewrite = Callable[[str], str]


def through_proxy(prefix: str, own_hosts: Collection[str], link: str) -> str:
    """Relative links, and those to other hosts, stay as they are."""
    try:
        url = urlsplit(link)
    except ValueError:
        return link
    if (url.netloc and url.netloc not in own_hosts) or not url.path.startswith("/"):
        return link
    path = url.path
    if not path.startswith(prefix):
        path = posixpath.normpath(prefix + path) + "/" * path.endswith("/")
    return url._replace(scheme="", netloc="", path=path).geturl()


def rewrite_page(body: bytes, encoding: str, rewrite: Rewrite) -> bytes:
    """One that cannot be unpacked, or not within the limit, is left alone."""
    if not encoding:
        return rewrite_links(body.decode(errors="surrogateescape"), rewrite).encode(errors="surrogateescape")
    try:
        inflater = zlib.decompressobj(_WINDOW_BITS[encoding])
        page = inflater.decompress(body, MAX_PAGE_BYTES)
    except (KeyError, zlib.error):
        return body
    return zlib.compress(rewrite_page(page, "", rewrite), wbits=_WINDOW_BITS[encoding]) if inflater.eof else body


def rewrite_links(page: str, rewrite: Rewrite) -> str:
    pieces: list[str] = []
    copied = position = 0
    while markup := _MARKUP.search(page, position):
        tag, position = (markup[1] or "").lower(), markup.end()
        for attribute in _ATTRIBUTE.finditer(page, *markup.span(2)) if tag in _LINKS else ():
            link = html.unescape(attribute[2] or attribute[3] or attribute[4] or "")
            if attribute[1].lower() in _LINKS[tag].split() and (rewritten := rewrite(link)) != link:
                pieces += page[copied : attribute.start()], f'{attribute[1]}="{html.escape(rewritten)}"'
                copied = attribute.end()
        if tag in _RAW_TEXT:
            closing = re.compile(f"</{tag}", re.IGNORECASE).search(page, position)
            position = closing.end() if closing else len(page)
    return "".join(pieces) + page[copied:]

"""Formats of names and other short strings. A format returns what is wrong with a text: nothing, if it fits."""

import os
import re
from collections.abc import Callable

from ..gocompat.text import byte_length

Format = Callable[[str], list[str]]

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_LABEL}(\.{_LABEL})*"
_UNDERSCORED = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
_WORD = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_ENDS = "and must start and end with an alphanumeric character"
_WORD_RULE = f"consist of alphanumeric characters, '-', '_' or '.', {_ENDS}"
SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789"
_LETTER_OF_BYTE = (SUFFIX_LETTERS * 10)[:256].encode()
_UNFAIR_BYTES = bytes(range(9 * len(SUFFIX_LETTERS), 256))


class Revised(str):
    """A message that a version words differently or, if `later` is None, no longer gives. The store chooses."""

    later: str | None
    since: str

    def __new__(cls, earlier: str, later: str | None, since: str = "1.35") -> "Revised":
        message = super().__new__(cls, earlier)
        message.later, message.since = later, since
        return message


def in_bytes(fault: str) -> str:
    """Since 1.35 the limits of labels are said to be of bytes."""
    return Revised(fault, fault.removesuffix("characters") + "bytes") if fault.endswith(" characters") else fault


def explain(rule: str, regex: str, *examples: str) -> str:
    """The message for a text that does not match `regex`."""
    shown = "e.g. " + " or ".join(f"'{example}', " for example in examples) if examples else ""
    return f"{rule} ({shown}regex used for validation is '{regex}')"


def longer_than(limit: int) -> str:
    return f"must be no more than {limit} characters"


def pattern(regex: str, rule: str, *examples: str, limit: int | None = None) -> Format:
    """The format of texts that match `regex` whole, and have at most `limit` bytes."""
    fits, message = re.compile(regex).fullmatch, explain(rule, regex, *examples)

    def check(text: str) -> list[str]:
        faults = [] if fits(text) else [message]
        if limit is not None and len(text) * 4 > limit and byte_length(text) > limit:  # a character has 4 bytes at most
            faults.insert(0, longer_than(limit))
        return faults

    return check


dns_subdomain = pattern(
    _SUBDOMAIN,
    f"a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', {_ENDS}",
    "example.com",
    limit=253,
)
dns_subdomain_with_underscore = pattern(
    rf"{_UNDERSCORED}(\.{_UNDERSCORED})*",
    f"a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', '-' or '.', {_ENDS}",
    "example.com",
    limit=253,
)
wildcard_subdomain = pattern(
    rf"\*\.{_SUBDOMAIN}",
    "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which must consist of "
    "lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character",
    "*.example.com",
    limit=253,
)
dns_1035_label = pattern(
    "[a-z]([-a-z0-9]*[a-z0-9])?",
    "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, "
    "and end with an alphanumeric character",
    "my-name",
    "abc-123",
    limit=63,
)
_label_value = pattern(
    f"({_WORD})?", f"a valid label must be an empty string or {_WORD_RULE}", "MyValue", "my_value", "12345", limit=63
)
c_identifier = pattern(
    "[A-Za-z_][A-Za-z0-9_]*",
    "a valid C identifier must start with alphabetic character or '_', followed by a string of alphanumeric "
    "characters or '_'",
    "my_name",
    "MY_NAME",
    "MyName",
)
percent = pattern("[0-9]+%", "a valid percent string must be a numeric string followed by an ending '%'", "1%", "93%")
http_header = pattern(
    "[-A-Za-z0-9]+", "a valid HTTP header must consist of alphanumeric characters or '-'", "X-Header-Name"
)
_dns_label = pattern(
    _LABEL,
    f"a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', {_ENDS}",
    "my-name",
    "123-abc",
    limit=63,
)
_config_key = pattern(
    "[-._a-zA-Z0-9]+",
    "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
    "key.name",
    "KEY_NAME",
    "key-name",
    limit=253,
)
_word = pattern(_WORD, f"must {_WORD_RULE}", "MyName", "my.name", "123-abc", limit=63)


def dns_label(text: str) -> list[str]:
    faults = _dns_label(text)
    if faults and "." in text and re.fullmatch(_SUBDOMAIN, text):
        faults[-1] = "must not contain dots"
    return faults


def label_value(text: str) -> list[str]:
    faults = _label_value(text)
    return faults and [in_bytes(fault) for fault in faults]


def qualified_name(text: str) -> list[str]:
    """A label key: a word, after an optional `domain/`."""
    prefix, slash, name = text.rpartition("/")
    if "/" in prefix:
        rule = f"{_word('')[0]} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"
        return [Revised(f"a qualified name {rule}", f"a valid label key {rule}")]
    faults = _word(name) if name else ["must be non-empty", *_word(name)]
    if not slash and not faults:
        return faults
    in_prefix = dns_subdomain(prefix) if prefix else ["must be non-empty"] if slash else []
    parts = (("prefix", in_prefix), ("name", faults))
    return [in_bytes(f"{part} part {fault}") for part, found in parts for fault in found]


def config_key(text: str) -> list[str]:
    faults = _config_key(text)
    if text in (".", ".."):
        faults.append(f"must not be '{text}'")
    elif text.startswith(".."):
        faults.append("must not start with '..'")
    return faults


def port_name(text: str) -> list[str]:
    rules = (
        (byte_length(text) > 15, longer_than(15)),
        (
            not re.fullmatch("[-a-z0-9]+", text),
            "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)",
        ),
        (not re.search("[a-z]", text), "must contain at least one letter (a-z)"),
        ("--" in text, "must not contain consecutive hyphens"),
        (text.startswith("-") or text.endswith("-"), "must not begin or end with a hyphen"),
    )
    return [message for broken, message in rules if broken]


def env_var_name(text: str) -> list[str]:
    if not text:
        return ["environment variable name must be non-empty"]
    if text.isascii() and text.isprintable() and "=" not in text:
        return []
    return ["a valid environment variable name must consist only of printable ASCII characters other than '='"]


def path_segment(text: str) -> list[str]:
    """What can stand in a URL: the least that any object's name must be."""
    if text in (".", ".."):
        return [f"may not be '{text}'"]
    if "/" not in text and "%" not in text:
        return []
    return [f"may not contain '{character}'" for character in "/%" if character in text]


def as_prefix(text: str) -> str:
    """A `generateName` as formats see it: it may end in a dash, since more will follow."""
    return text[:-2] + "a" if len(text) > 1 and text.endswith("-") else text


def random_suffix(length: int = 5) -> str:
    """A test that seeds `random` must not make names collide."""
    letters = b""
    while len(letters) < length:
        letters += os.urandom(2 * length).translate(_LETTER_OF_BYTE, _UNFAIR_BYTES)
    return letters[:length].decode()


def new_uid() -> str:
    """A random UUID, in a fraction of the time that `uuid` takes to make and print one."""
    digits = os.urandom(16).hex()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"


def generate_name(prefix: str) -> str:
    return prefix[:58] + random_suffix()

"""The string formats that the real server checks. It ignores all others."""

import calendar
import re
from collections.abc import Callable
from ipaddress import IPv6Address

from ...gocompat.regex import compile_regex
from ...gocompat.times import parse_exact_duration
from ...meta import names
from ...meta.addresses import parse_cidr, parse_ip
from ...versions.features import Features

Check = Callable[[str], bool]

_HEX = "[0-9a-fA-F]"
_LETTER = r"a-zA-Z0-9\p{S}\p{L}"
_LABEL = rf"[{_LETTER}](?:[-{_LETTER}]*[{_LETTER}])?"
_HOSTNAME = rf"[{_LETTER}]-?[{_LETTER}]*|(?:{_LABEL}\.)+[a-zA-Z\p{{L}}]{{2,}}"
_ATOM = r"[-a-zA-Z0-9!#$%&'*+/=?^_`{|}~\x{80}-\x{10ffff}]+"
_QUOTED = r'"(?:[^"\\]|\\.)+"'
_MAILBOX = rf"(?:{_ATOM}(?:\.{_ATOM})*|{_QUOTED})@[ \t]*(?:{_ATOM}(?:\.{_ATOM})*|\[[0-9a-fA-F:.]+\])"
_EMAIL = rf"[ \t]*(?:{_MAILBOX}|(?:{_ATOM}|{_QUOTED}|[ \t.])*<[ \t]*{_MAILBOX}>)(?:[ \t]|\([^()]*\))*"
_ESCAPE = f"%{_HEX}{{2}}"
_PLAIN = r"-a-zA-Z0-9._~!$&'()*+,;="
_PATH = rf"(?:[^?%]|{_ESCAPE})*"
_HOST = rf'(?:\[[^\]/? ]*\]|(?:[{_PLAIN}<>"\x{{80}}-\x{{10ffff}}]|%[89a-fA-F]{_HEX}|%25)*)(?::[0-9]*)*'
_AUTHORITY = rf"(?:(?:[{_PLAIN}:@]|{_ESCAPE})*@)?{_HOST}"
_AFTER_SCHEME = rf"//{_AUTHORITY}(?:/{_PATH})?|/(?:(?:[^/?%]|{_ESCAPE}){_PATH})?|(?:[^/?][^?]*)?"
_URI = rf"\*|(?:/{_PATH}|[a-zA-Z][-a-zA-Z0-9+.]*:(?:{_AFTER_SCHEME}))(?:\?.*)?"
_BYTE = r"\s*(?:0|[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])\s*"
_CARD = (
    r"4\d{12}(?:\d{3})?|5[1-5]\d{14}|6(?:011|5\d\d)\d{12}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}"
    r"|(?:2131|1800|35\d{3})\d{11}"
)
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)"
_UNITS = "ns|us|µs|ms|s|m|h|hr|d|w|wk|(?:nano|micro|milli|sec|min|hour|day|week)[a-zµ]*"


def _matching(pattern: str) -> Check:
    return lambda text: bool(compile_regex(pattern).fullmatch(text))


def _uuid(version: str = _HEX, variant: str = _HEX) -> Check:
    return _matching(f"{_HEX}{{8}}-?{_HEX}{{4}}-?{version}{_HEX}{{3}}-?{variant}{_HEX}{{3}}-?{_HEX}{{12}}")


def _mac() -> Check:
    def groups(digits: int, separator: str) -> str:
        group = f"{_HEX}{{{digits}}}"
        return "|".join(f"{group}(?:{separator}{group}){{{octets * 2 // digits - 1}}}" for octets in (6, 8, 20))

    return _matching("|".join([groups(2, ":"), groups(2, "-"), groups(4, r"\.")]))


def _is_uri(text: str) -> bool:
    return not re.search(r"[\x00-\x1f\x7f]", text) and _matching(_URI)(text)


def _is_hostname(text: str) -> bool:
    data = text.encode()
    return len(data) <= 255 and max(map(len, data.split(b"."))) <= 63 and _matching(_HOSTNAME)(text)


def _is_ipv6(text: str) -> bool:
    """Unlike in an IPv4 address, a dotted part may have no leading zeros."""
    try:
        return not IPv6Address(text).scope_id
    except ValueError:
        return False


def _is_date(text: str) -> bool:
    match = re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", text, re.ASCII)
    return bool(match and 1 <= int(match[3]) <= calendar.monthrange(int(match[1]), int(match[2]))[1])


def _is_date_time(text: str) -> bool:
    date, time, *_ = [*text.lower().split("t"), ""]
    return _is_date(date) and _matching(_TIME)(time)


def _is_duration(text: str) -> bool:
    """As Go writes one, or any text with a count of a known unit in it, such as `3 days`."""
    try:
        parse_exact_duration(text)
    except ValueError:
        return bool(compile_regex(rf"(?i)\d\s*(?:{_UNITS})(?:[^a-zµ]|$)").search(text))
    return True


def _is_isbn10(text: str) -> bool:
    digits = re.sub(r"[\s-]", "", text)
    if not _matching(r"\d{9}[\dX]")(digits):
        return False
    return sum(place * "0123456789X".index(digit) for place, digit in enumerate(digits, 1)) % 11 == 0


def _is_isbn13(text: str) -> bool:
    digits = re.sub(r"[\s-]", "", text)
    return _matching(r"\d{13}")(digits) and (sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10 == 0


def _is_card_number(text: str) -> bool:
    digits = re.sub("[^0-9]", "", text)
    if not _matching(_CARD)(digits):
        return False
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


_CHECKS: dict[str, Check] = {
    "bsonobjectid": _matching(f"{_HEX}{{24}}"),
    "byte": _matching("(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(?:==|[A-Za-z0-9+/][A-Za-z0-9+/=])"),
    "cidr": lambda text: parse_cidr(text) is not None,
    "creditcard": _is_card_number,
    "date": _is_date,
    "datetime": _is_date_time,
    "duration": _is_duration,
    "email": _matching(_EMAIL),
    "hexcolor": _matching(f"#?(?:{_HEX}{{3}}){{1,2}}"),
    "hostname": _is_hostname,
    "ipv4": lambda text: "." in text and parse_ip(text) is not None,
    "ipv6": _is_ipv6,
    "isbn": lambda text: _is_isbn10(text) or _is_isbn13(text),
    "isbn10": _is_isbn10,
    "isbn13": _is_isbn13,
    "mac": _mac(),
    "password": lambda text: True,
    "rgbcolor": _matching(rf"rgb\({_BYTE},{_BYTE},{_BYTE}\)"),
    "ssn": _matching(r"\d{3}[- ]\d\d[- ]\d{4}"),
    "uri": _is_uri,
    "uuid": _uuid(),
    "uuid3": _uuid("3"),
    "uuid4": _uuid("4", "[89abAB]"),
    "uuid5": _uuid("5", "[89abAB]"),
}
_SINCE_1_35 = _CHECKS | {
    "k8sshortname": lambda text: not names.dns_label(text),
    "k8slongname": lambda text: not names.dns_subdomain(text),
}


def format_check(name: str, features: Features | None = None) -> Check | None:
    """Dashes in a format's name do not count. Without features, only the formats of every version are known."""
    return (_SINCE_1_35 if features and features.since("1.35") else _CHECKS).get(name.replace("-", ""))

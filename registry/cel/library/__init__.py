"""Every function that an expression may call."""

from ..functions import Overload
from . import (
    authorizer,
    conversions,
    formats,
    formatting,
    lists,
    network,
    operators,
    optionals,
    quantity,
    regex,
    semver,
    strings,
    times,
    urls,
)

_STANDARD = (operators, conversions, times, optionals, strings, formatting, lists, regex)
_OF_KUBERNETES = (urls, quantity, network, semver, formats, authorizer)


def _by_name() -> dict[str, list[Overload]]:
    functions: dict[str, list[Overload]] = {}
    for module in (*_STANDARD, *_OF_KUBERNETES):
        for overload in module.OVERLOADS:
            functions.setdefault(overload.name, []).append(overload)
    return functions


FUNCTIONS = _by_name()

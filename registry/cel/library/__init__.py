"""Every function that an expression may call."""

from ...versions.features import Features
from ..functions import Overload
from ..tree import SORT_BY
from . import (
    authorizer,
    conversions,
    formats,
    formatting,
    json_patch,
    list_building,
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

_STANDARD = (operators, conversions, times, optionals, strings, formatting, lists, list_building, regex)
_OF_KUBERNETES = (urls, quantity, network, semver, formats, authorizer, json_patch)
# A server takes new expressions with a library one version after it can run them, so that it can be rolled back.
_WRITABLE_SINCE = {semver: "1.34", list_building: "1.35"}
_WRITTEN_AS = {SORT_BY: "sortBy"}


def _by_name() -> dict[str, list[Overload]]:
    functions: dict[str, list[Overload]] = {}
    for module in (*_STANDARD, *_OF_KUBERNETES):
        for overload in module.OVERLOADS:
            functions.setdefault(overload.name, []).append(overload)
    return functions


FUNCTIONS = _by_name()
FOR_MUTATIONS = frozenset(overload.name for overload in json_patch.OVERLOADS)


def withheld_functions(features: Features, text: str) -> frozenset[str]:
    """Those that `text` mentions and that an expression may not call yet when it is written in this version."""
    later = [module for module, version in _WRITABLE_SINCE.items() if not features.since(version)]
    offered = {overload.name for module in later for overload in module.OVERLOADS}
    names = {name for name in offered if _WRITTEN_AS.get(name, name) in text}
    return frozenset(
        name for name in names if all(any(each in module.OVERLOADS for module in later) for each in FUNCTIONS[name])
    )

"""How a part gets what it needs: it names other parts in its keyword-only parameters, and is handed them."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Protocol, TypeVar

T = TypeVar("T")


class Build(Protocol):
    def __call__(self, make: Callable[..., T], /, *arguments: object) -> T: ...


class Wiring:
    """A subclass has the parts as its attributes."""

    def build(self, make: Callable[..., T], /, *arguments: object) -> T:
        return make(*arguments, **{name: getattr(self, name) for name in _needs(make)})


@cache
def _needs(make: Callable[..., object]) -> list[str]:
    parameters = inspect.signature(make).parameters.values()
    return [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]

"""Room on the stack for deep expressions.

The real server takes 250 levels, and a level is up to a few dozen frames here, where Python allows 1,000 in all. Its
limit belongs to the whole process, so it is raised only for an expression that needs it, and only for that long.
"""

import sys
import threading
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")

_EXTRA_FRAMES = 12_000
_changing_the_limit = threading.RLock()


def with_room(function: Callable[_P, _T]) -> Callable[_P, _T]:
    def run(*arguments: _P.args, **options: _P.kwargs) -> _T:
        with _changing_the_limit:
            usual = sys.getrecursionlimit()
            sys.setrecursionlimit(usual + _EXTRA_FRAMES)
            try:
                return function(*arguments, **options)
            finally:
                sys.setrecursionlimit(usual)

    return run


def however_deep(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """For a function without side effects: if it runs out of stack, it starts again with more."""

    @wraps(function)
    def run(*arguments: _P.args, **options: _P.kwargs) -> _T:
        try:
            return function(*arguments, **options)
        except RecursionError:
            pass
        return with_room(function)(*arguments, **options)

    return run

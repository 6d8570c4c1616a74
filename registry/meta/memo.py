"""Bounded caches, for results that `functools.lru_cache` cannot key or scope."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def remember(cache: dict[K, V], key: K, value: V, *, limit: int) -> V:
    """A full cache starts over, so that reading one stays a plain dict lookup."""
    if len(cache) >= limit:
        cache.clear()
    cache[key] = value
    return value

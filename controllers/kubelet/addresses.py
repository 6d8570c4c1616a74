"""The addresses of pods. Nothing listens on them, and kubesim never dials one."""

from ipaddress import ip_address

from ...registry.meta.objects import Object

_FIRST = {4: ip_address("10.244.0.2"), 6: ip_address("fd00:10:244::2")}
_COUNT = 12 * 2**16 - 2  # up to the end of 10.0.0.0/8


def addresses_of(pod: Object | None) -> list[str]:
    return [entry["ip"] for entry in pod["status"].get("podIPs", ())] if pod else []


class Addresses:
    """Hands them out in turn, so that one which was just given back is not used again soon."""

    def __init__(self, families: list[int]) -> None:
        self._families = families
        self._taken: set[str] = set()
        self._next = 0

    def pod_changed(self, old: Object | None, new: Object | None) -> None:
        self._taken.difference_update(addresses_of(old))
        self._taken.update(addresses_of(new))

    def take(self) -> list[str]:
        """One of each of the cluster's families."""
        while True:
            found = [str(_FIRST[family] + self._next) for family in self._families]
            self._next = (self._next + 1) % _COUNT
            if self._taken.isdisjoint(found):
                return found

"""Making outside clients' requests and watches fail."""

from typing import TYPE_CHECKING

from ....registry.meta import errors
from ....registry.meta.errors import ApiError
from ....registry.meta.objects import Object
from ..faults import Chaos, FixedFault
from .base import Controls

if TYPE_CHECKING:
    from ..rules import ChaosRule, FaultRule


class FaultControls(Controls):
    async def fail(self, rule: "FaultRule") -> int:
        from ..matchable import check_requests

        check_requests(rule, self._registry.catalog)
        return self._faults.add(FixedFault(rule, self._registry))

    async def chaos(self, rule: "ChaosRule") -> int:
        from ..matchable import check_requests

        check_requests(rule, self._registry.catalog)
        return self._faults.add(Chaos(rule, self._registry.catalog))

    async def faults(self) -> list[Object]:
        return [{"number": n, **fault.describe()} for n, fault in self._faults.by_number.items() if fault.active]

    async def clear_faults(self, number: int | None = None) -> None:
        """End all faults and all chaos, or the one that `kubesim fault` lists under `number`."""
        if number is None:
            self._faults.by_number.clear()
        elif self._faults.by_number.pop(number, None) is None:
            raise ApiError(404, "NotFound", f"there is no fault number {number}")

    async def drop_watches(self, resource: str | None = None, user: str | None = None, expired: bool = False) -> int:
        """End open watches, with a 410 if `expired`, and return how many there were."""
        found = None if resource is None else self._registry.catalog.named(resource)
        if found and "watch" not in found.facts["verbs"]:
            raise ValueError(f"{found.qualified} cannot be watched")
        storage = found and found.storage
        chosen = [
            stream
            for stream in self._resources.streams
            if storage in (None, stream.request.endpoint.resource.storage) and user in (None, stream.request.user.name)
        ]
        for stream in chosen:
            stream.watch.end(errors.expired("too old resource version") if expired else None)
        return len(chosen)

    async def compact(self) -> None:
        """Forget all older revisions, so that a watch or a page from one of them gets 410."""
        self._log.history.forget(self._log.revision)

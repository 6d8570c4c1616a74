"""What workload controllers share: finding their dependents, and adopting and releasing them."""

from collections.abc import Hashable
from functools import partial

from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, controller_of, dig, labels_of
from ...registry.meta.selectors import Selector
from ...registry.patch.request import STRATEGIC_PATCH
from ...registry.rest.records import key_for
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import by_controller, is_leaving, orphans_in, owner_reference
from ..runtime.selection import Selectors, parse_selector


class Owner(Controller[str]):
    resource: str
    kind: str
    dependents: tuple[str, ...] = ("pods",)

    def watch(self) -> None:
        # For each owner, the resources in which it has nothing to adopt or release.
        self._claimed: dict[str, set[str]] = {}
        self.owners = self.informer(self.resource)
        self.observe(self.resource, self._owner_changed)
        self._selectors = Selectors(self.owners, self.selector)
        for resource in self.dependents:
            self.follow_owned(resource, self.kind).observers.append(partial(self._dependent_changed, resource))

    def _owner_changed(self, old: Object | None, new: Object | None) -> None:
        key = key_for(new or old or {})
        if _intent_of(old) == _intent_of(new):
            self.enqueue(key)
        else:
            self.forget(key)
            self.enqueue_urgently(key)

    def forget(self, key: str) -> None:
        """Drop what was worked out from the owner's spec, which has changed or gone."""
        self._claimed.pop(key, None)

    def resume(self) -> None:
        for key in self.owners.objects:
            self.forget(key)
        super().resume()

    def _dependent_changed(self, resource: str, old: Object | None, new: Object | None) -> None:
        if not new or (old and labels_of(old) == labels_of(new) and controller_of(old) == controller_of(new)):
            return
        if not (reference := controller_of(new)):
            concerned = list(self._selectors.taking(new))
        elif reference["kind"] == self.kind and (
            owner := self.owners.get(new["metadata"]["namespace"], reference["name"])
        ):
            concerned = [] if self.wants(owner, new) else [owner]
        else:
            return
        for key in map(key_for, concerned):
            self._claimed.get(key, set()).discard(resource)
            self.enqueue(key)

    def selector(self, owner: Object) -> Selector:
        return parse_selector(owner["spec"]["selector"])

    def wants(self, owner: Object, dependent: Object) -> bool:
        return self.selector(owner).matches(labels_of(dependent))

    def is_claimable(self, dependent: Object) -> bool:
        """Whether it is ever adopted or released."""
        return True

    def intent(self, key: str) -> Hashable:
        return _intent_of(self.owners.objects.get(key))

    def is_current(self, owner: Object) -> bool:
        """Whether its spec still stands, so that what follows from it may be remembered."""
        return self.intent(key_for(owner)) == _intent_of(owner)

    async def sync(self, key: str) -> None:
        if owner := self.owners.objects.get(key):
            await self.reconcile(owner)

    async def reconcile(self, owner: Object) -> None:
        raise NotImplementedError

    def owned(self, owner: Object, resource: str = "pods") -> list[Object]:
        found = self.informer(resource).lookup(by_controller, owner["metadata"]["uid"])
        namespace = owner["metadata"]["namespace"]
        return [obj for obj in found if obj["metadata"]["namespace"] == namespace]

    async def claim(self, owner: Object, resource: str = "pods") -> None:
        """Adopt the orphans that the owner selects, and let go of the dependents that it does not."""
        if is_leaving(owner) or resource in self._claimed.get(key_for(owner), ()):
            return
        strays = [obj for obj in self.owned(owner, resource) if not self.wants(owner, obj) and self.is_claimable(obj)]
        free = self.informer(resource).lookup(by_controller, orphans_in(owner["metadata"]["namespace"]))
        orphans = [obj for obj in free if not is_leaving(obj) and self.is_claimable(obj) and self.wants(owner, obj)]
        if not strays and not orphans and self.is_current(owner):
            self._claimed.setdefault(key_for(owner), set()).add(resource)
        await self.each(strays, partial(self.patch_metadata, resource, **self.release(owner)))
        await self.each(orphans, partial(self.patch_metadata, resource, **self.adoption(owner)))

    def adoption(self, owner: Object) -> Object:
        """As a patch of a dependent's metadata."""
        return {"ownerReferences": [owner_reference(owner)]}

    def release(self, owner: Object) -> Object:
        return {"ownerReferences": [{"$patch": "delete", "uid": owner["metadata"]["uid"]}]}

    async def patch_metadata(self, resource: str, obj: Object, **changes: object) -> None:
        meta = obj["metadata"]
        patch = {"metadata": {"uid": meta["uid"], **changes}}
        with unless_gone():
            await self.client.patch(resource, meta["namespace"], meta["name"], patch, STRATEGIC_PATCH)

    async def report(self, owner: Object, status: Object) -> None:
        """Write the status onto the object as it is now, which a long sync has let others change."""
        if latest := self.latest(owner):
            await self.write_status(self.resource, latest, status)

    def latest(self, owner: Object) -> Object | None:
        found = self.owners.objects.get(key_for(owner))
        return found if found and found["metadata"]["uid"] == owner["metadata"]["uid"] else None


def _intent_of(owner: Object | None) -> Hashable:
    return (owner["metadata"]["uid"], owner["metadata"].get("generation"), is_leaving(owner)) if owner else None


def is_namespace_ending(error: ApiError) -> bool:
    """A refusal that is not worth a report, since the owner is about to go too."""
    return any(cause.get("reason") == "NamespaceTerminating" for cause in dig(error.details, "causes") or ())

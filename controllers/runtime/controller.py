"""The base of every controller. It reads from informers, which are always current, and writes as any client does."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, controller_of, same
from ...registry.meta.users import AUTHENTICATED, User
from ...registry.rest.client import SharingClient
from ...registry.rest.informer import Informer, Observer
from ...registry.rest.records import key_for
from ...storage.record import key_of
from .context import ControllerContext
from .events import Recorder
from .queue import K, WorkQueue


def service_account(name: str) -> User:
    """As a controller is known when each has credentials of its own."""
    groups = ("system:serviceaccounts", "system:serviceaccounts:kube-system", AUTHENTICATED)
    return User(f"system:serviceaccount:kube-system:{name}", groups=groups)


@contextmanager
def unless_gone() -> Iterator[None]:
    """Around a write to an object that may have been deleted meanwhile."""
    try:
        yield
    except ApiError as error:
        if error.code != 404:
            raise


class Controller(WorkQueue[K]):
    """A snapshot can replace every object at any time, so keep no state but what observers keep up."""

    component = "kube-controller-manager"  # the source of its Events, and the name of its service account
    manager = "kube-controller-manager"  # in managedFields

    def __init__(self, context: ControllerContext, name: str) -> None:
        super().__init__(context, name)
        self.log = context.log
        self.catalog = context.catalog
        self.features = context.catalog.features
        self.informer = context.informer
        self.client = SharingClient(self.catalog, self.user(), self.manager, self.informer)
        self.events = Recorder(context, self.client, self.component)
        self.watch()

    def user(self) -> User:
        return service_account(self.component)

    def watch(self) -> None:
        """Called once: set up attributes, and say which changes enqueue which keys."""

    def observe(self, resource: str, observer: Observer) -> Informer:
        """Call `observer(old, new)` for each object that exists, and then for each change."""
        informer = self.informer(resource)
        informer.observers.append(observer)
        for obj in informer.all():
            observer(None, obj)
        return informer

    def follow(self: "Controller[str]", resource: str) -> Informer:
        """Each change enqueues the object's own key, under which `Informer.objects` has it."""
        return self.observe(resource, lambda old, new: self.enqueue(key_for(new or old or {})))

    def follow_owned(self: "Controller[str]", resource: str, owner_kind: str) -> Informer:
        """Each change enqueues the key of the object's controller, if that is of this kind."""

        def changed(old: Object | None, new: Object | None) -> None:
            for obj in (old, new):
                if obj and (owner := controller_of(obj)) and owner["kind"] == owner_kind:
                    self.enqueue(key_of(obj["metadata"].get("namespace", ""), owner["name"]))

        return self.observe(resource, changed)

    async def write_status(self, resource: str, obj: Object, status: Object) -> Object:
        """Unless it has that status already. `obj` must be current, or this raises a conflict."""
        if self._has_status(resource, obj.get("status") or {}, status):
            return obj
        return await self.client.update_status(resource, obj, status)

    def _has_status(self, resource: str, stored: Object, wanted: Object) -> bool:
        for name, value in stored.items():  # a phase or a count mostly tells, with no need to shape the rest
            if value and type(value) in (str, int) and wanted.get(name) != value:
                return False
        codec = self.catalog.named(resource).endpoints["status"].codec
        return same(codec.shape({"status": wanted})["status"], stored)

    async def delete(self, resource: str, obj: Object, **options: object) -> None:
        """This very object, and not a later one of its name. It is no fault if it has gone."""
        meta = obj["metadata"]
        with unless_gone():
            await self.client.delete(
                resource, meta.get("namespace", ""), meta["name"], preconditions={"uid": meta["uid"]}, **options
            )

    def resume(self) -> None:
        self.events.forget()
        super().resume()

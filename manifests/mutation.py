"""Gatekeeper's mutators without a server: the rules and the namespaces come from files."""

from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ..registry.gatekeeper.errors import MutationError
from ..registry.gatekeeper.kinds import KINDS, find_kind
from ..registry.gatekeeper.mutable import Mutable, labels_in, metadata_text
from ..registry.gatekeeper.system import Change, Rule, System, read_rule
from ..registry.meta.objects import Object, dig, split_api_version
from ..registry.schema.table import DEFAULT_TABLE
from .errors import ManifestError

if TYPE_CHECKING:
    from ..registry.egress.dialer import Dialer

_IN_EVERY_CLUSTER = ("default", "kube-node-lease", "kube-public", "kube-system")


@dataclass(frozen=True)
class Mutated:
    obj: Object
    changes: list[Change] = field(default_factory=list)
    template: str = ""  # the ExpansionTemplate that generated it


class Mutation(AsyncExitStack):
    """An async context manager, since providers may be called. `context` has the rules, Namespaces and CRDs."""

    def __init__(self, context: list[Object], *, namespace: str, username: str, operation: str) -> None:
        super().__init__()
        self.system = System(_rules(context), lambda: self._dialer)
        self._default_namespace, self._username, self._operations = namespace, username, frozenset([operation])
        self._namespaces = {metadata_text(obj, "name"): obj for obj in context if _kind(obj) == ("", "Namespace")}
        self._cluster_scoped = set(_cluster_scoped(context))

    async def run(self, obj: Object) -> list[Mutated]:
        """The object, changed in place, and then those that it expands to."""
        namespace = self._namespace_of(obj)
        name = metadata_text(namespace, "name")
        known = namespace is None or name in self._namespaces or name in _IN_EVERY_CLUSTER
        mutable = Mutable(obj, namespace, self._username, namespace_is_known=known, operations=self._operations)
        if mutable.exempt:
            return [Mutated(obj)]
        # Mutators see the object in its namespace, though a manifest that names none stays without.
        lent = "" if metadata_text(obj, "namespace") else metadata_text(mutable.namespace, "name")
        if lent:
            obj["metadata"] = (obj.get("metadata") or {}) | {"namespace": lent}
        with _reported():
            results = [Mutated(obj, await self.system.mutate(mutable))]
            generated = await self.system.expand(mutable)
        results += (Mutated(made.mutable.obj, made.changes, made.template) for made in generated)
        for result in results if lent else ():
            del result.obj["metadata"]["namespace"]
        return results

    def _namespace_of(self, obj: Object) -> Object | None:
        if _kind(obj) in self._cluster_scoped:
            return None
        name = metadata_text(obj, "namespace") or self._default_namespace
        labels = labels_in(self._namespaces.get(name)) | {"kubernetes.io/metadata.name": name}
        return {"metadata": {"name": name, "labels": labels}}

    @cached_property
    def _dialer(self) -> "Dialer":
        from ..registry.egress.dialer import Dialer

        dialer = Dialer({})
        self.push_async_callback(dialer.close)
        return dialer


def is_rule(obj: Object) -> bool:
    """By its group, so that a misspelled kind is refused and not passed over."""
    return any(kind.group == _kind(obj)[0] for kind in KINDS)


def _kind(obj: Object) -> tuple[str, str]:
    return split_api_version(obj["apiVersion"])[0], obj["kind"]


def _rules(objects: list[Object]) -> list[tuple[str, Rule]]:
    """Of two with one name the later counts, as if they were applied in turn."""
    rules = {(obj["kind"], metadata_text(obj, "name")): _read(obj) for obj in filter(is_rule, objects)}
    return [(name, rule) for (_, name), rule in rules.items()]


def _read(obj: Object) -> Rule:
    name, kind = metadata_text(obj, "name"), find_kind(*_kind(obj))
    with _reported(f"{obj['kind']} {name}".rstrip() + ": "):
        if kind is None:
            raise MutationError(f"no such kind; there are {', '.join(known.name for known in KINDS)}")
        if split_api_version(obj["apiVersion"])[1] not in kind.versions:
            raise MutationError(f"the version must be one of {', '.join(kind.versions)}")
        if not name:
            raise MutationError("metadata.name is required")
        return read_rule(obj)


def _cluster_scoped(objects: list[Object]) -> Iterator[tuple[str, str]]:
    yield from ((kind.group, kind.name) for kind in KINDS)
    for api_version, listed in DEFAULT_TABLE.resources.items():
        group = split_api_version(api_version)[0]
        yield from ((group, entry["kind"]) for entry in listed if not entry["namespaced"])
    for obj in objects:
        if obj["kind"] == "CustomResourceDefinition" and dig(obj, "spec", "scope") == "Cluster":
            yield str(dig(obj, "spec", "group")), str(dig(obj, "spec", "names", "kind"))


@contextmanager
def _reported(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except MutationError as error:
        raise ManifestError(f"{prefix}{error}") from error

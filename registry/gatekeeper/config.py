"""What Gatekeeper's one Config and its SyncSets say."""

from ..meta.objects import Object, dig
from ..rest.informer import InformerFactory
from .kinds import CONFIG, SYNC_SET
from .mutable import OWN_NAMESPACE, Gvk, fits

NAME = "config"


def excludes(informer: InformerFactory, process: str, namespace: str) -> bool:
    """Whether `webhook`, `mutation-webhook`, `audit` or `sync` is to keep out of this namespace."""
    return any(
        fits(pattern, namespace)
        for entry in _spec(informer).get("match", ())
        if {process, "*"}.intersection(entry.get("processes", ()))
        for pattern in entry.get("excludedNamespaces", ())
    )


def synced_kinds(informer: InformerFactory) -> set[Gvk]:
    lists = [dig(obj, "spec", "gvks") for obj in informer(SYNC_SET.storage).all()]
    lists.append(dig(_spec(informer), "sync", "syncOnly"))
    return {Gvk(*(entry.get(part, "") for part in Gvk._fields)) for entries in lists for entry in entries or ()}


def _spec(informer: InformerFactory) -> Object:
    return dig(informer(CONFIG.storage).get(OWN_NAMESPACE, NAME), "spec") or {}

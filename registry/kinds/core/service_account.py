"""ServiceAccount."""

from collections.abc import Iterator
from typing import Any

from ...catalog.resource import Resource
from ...meta.clock import Clock
from ...meta.objects import Object, annotations_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy
from .service_account_token import TokenHandler

_ENFORCE_MOUNTABLE = "kubernetes.io/enforce-mountable-secrets"


class ServiceAccountStrategy(Strategy):
    returns_deleted_object = True

    def __init__(self, resource: Resource, clock: Clock) -> None:
        super().__init__(resource, clock)
        self.columns = (NAME, AGE) if self.features.since("1.35") else (NAME, Column("Secrets"), AGE)

    def prepare_for_create(self, obj: Object) -> None:
        if secrets := obj.get("secrets"):
            obj["secrets"] = [{"name": secret["name"]} if "name" in secret else {} for secret in secrets]

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        self.prepare_for_create(obj)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if _ENFORCE_MOUNTABLE in annotations_of(obj):
            yield (
                f"metadata.annotations[{_ENFORCE_MOUNTABLE}]: deprecated in v1.32+; "
                "prefer separate namespaces to isolate access to mounted secrets"
            )

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        if _ENFORCE_MOUNTABLE not in annotations_of(old):
            yield from self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        secrets = [] if self.features.since("1.35") else [len(obj.get("secrets", ()))]
        return [obj["metadata"]["name"], *secrets, age(obj, now)]


ENDPOINTS = {"": ServiceAccountStrategy, "token": TokenHandler}

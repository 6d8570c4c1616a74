"""ControllerRevision."""

from typing import Any

from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object, Qualified, controller_of, split_api_version
from ...meta.rules import IMMUTABLE, non_negative
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy


class ControllerRevisionStrategy(Strategy):
    columns = (NAME, Column("Controller"), Column("Revision"), AGE)

    def validate(self, obj: Object) -> Errors:
        yield from non_negative(obj["revision"], Path("revision"))
        if obj.get("data") is None:
            yield required(Path("data"), "data is mandatory")
        elif not isinstance(obj["data"], dict):
            yield required(Path("data"), "data must be a valid JSON object")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate_metadata(obj)
        yield from non_negative(obj["revision"], Path("revision"))
        if obj.get("data") != old["data"]:
            yield invalid(Path("data"), obj.get("data"), IMMUTABLE)

    def cells(self, obj: Object, now: float) -> list[Any]:
        controller = "<none>"
        if owner := controller_of(obj):
            kind = Qualified(split_api_version(owner["apiVersion"])[0], owner["kind"])
            controller = f"{str(kind).lower()}/{owner['name']}"
        return [obj["metadata"]["name"], controller, obj["revision"], age(obj, now)]


ENDPOINTS = {"": ControllerRevisionStrategy}

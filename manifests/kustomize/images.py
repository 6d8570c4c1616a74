"""`images`: new names, tags and digests for the images of containers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..errors import located
from .collection import Query
from .fieldspec import FieldSpec, Slot, slots_of
from .folder import Folder
from .model import Model, regex, required_text
from .resources import Resource
from .transformers import FieldTransformer
from .workspace import Workspace


class Image(Model):
    name: str = ""
    new_name: str = ""
    new_tag: str = ""
    tag_suffix: str = ""
    digest: str = ""

    @cached_property
    def pattern(self) -> Any:
        return regex(f"^{self.name}(:[\\w.{{}}-]*)?(@sha256:[\\w.{{}}-]*)?$")

    def rewrite(self, image: str) -> str:
        # A colon before the first slash belongs to the registry's port.
        parts = re.fullmatch(r"((?:[^/]+/)?[^:@]*):?([^@]*)@?(.*)", image, re.DOTALL)
        assert parts
        name, tag, digest = parts.groups()
        if self.new_tag or self.digest:
            tag, digest = self.new_tag, self.digest
        elif self.tag_suffix:
            tag, digest = tag + self.tag_suffix, ""
        return (self.new_name or name) + (tag and f":{tag}") + (digest and f"@{digest}")


class ImageTagTransformer(FieldTransformer):
    image_tag: Image

    def run(self, work: Workspace, folder: Folder) -> None:
        images, pattern = _Images(tuple(self.field_specs)), self.image_tag.pattern
        for resource in work.resources.candidates(Query(images, required_text(self.image_tag.name), pattern.search)):
            for slot in images.slots(resource):
                if pattern.search(slot.text()):
                    slot.set(self.image_tag.rewrite(slot.text()))


@dataclass(frozen=True)
class _Images:
    """The facet by which a resource is found under each of its images."""

    field_specs: tuple[FieldSpec, ...]

    def __call__(self, resource: Resource) -> list[str]:
        slots = self.slots(resource)
        with located(resource.id):
            return [slot.text() for slot in slots]

    def slots(self, resource: Resource) -> list[Slot]:
        if resource.id.kind == "CustomResourceDefinition":
            return []
        return [*_container_images(resource.obj), *slots_of(resource, self.field_specs, may_create=False)]


def _container_images(value: Any) -> Iterator[Slot]:
    if isinstance(value, list):
        for item in value:
            yield from _container_images(item)
    elif isinstance(value, dict):
        for key, child in value.items():
            yield from _container_images(child)
            if key in ("containers", "initContainers") and isinstance(child, list):
                yield from (Slot(item, "image") for item in child if isinstance(item, dict) and "image" in item)

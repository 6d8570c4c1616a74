"""Every image is pulled anew, so that a pod cannot use one that another's credentials fetched."""

from ...gocompat.text import aggregate
from ...helpers.containers import all_containers, containers_with_paths
from ...meta import errors
from ...meta.field import Path, not_supported
from ...meta.objects import Object
from ..plugin import CREATE, UPDATE, Attributes, Plugin


class AlwaysPullImages(Plugin):
    concerns = {"pods": (CREATE, UPDATE)}

    async def mutate(self, attributes: Attributes) -> None:
        if _has_new_image(attributes):
            for container in all_containers(attributes.new["spec"]):
                container["imagePullPolicy"] = "Always"

    async def validate(self, attributes: Attributes) -> None:
        faults = [
            attributes.forbid(str(not_supported(path / "imagePullPolicy", container["imagePullPolicy"], ["Always"])))
            for container, path in containers_with_paths(attributes.new["spec"], Path("spec"))
            if container["imagePullPolicy"] != "Always"
        ]
        if faults and _has_new_image(attributes):
            raise errors.unclassified(aggregate(map(str, faults)))


def _has_new_image(attributes: Attributes) -> bool:
    return attributes.old is None or not _images(attributes.new) <= _images(attributes.old)


def _images(pod: Object) -> set[str | None]:
    return {container.get("image") for container in all_containers(pod["spec"])}

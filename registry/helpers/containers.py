"""The three lists of containers in a pod spec."""

from collections.abc import Iterator

from ..meta.field import Path
from ..meta.objects import Object

CONTAINER_LISTS = ("initContainers", "containers", "ephemeralContainers")
STATUS_LISTS = ("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses")


def all_containers(spec: Object) -> list[Object]:
    return [container for field in CONTAINER_LISTS for container in spec.get(field) or ()]


def containers_with_paths(spec: Object, path: Path) -> Iterator[tuple[Object, Path]]:
    for field in CONTAINER_LISTS:
        for index, container in enumerate(spec.get(field) or ()):
            yield container, (path / field)[index]


def is_sidecar(init_container: Object) -> bool:
    return init_container.get("restartPolicy") == "Always"


def is_windows(spec: Object) -> bool:
    return spec.get("os") == {"name": "windows"}

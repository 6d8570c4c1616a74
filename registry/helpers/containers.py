"""The three lists of containers in a pod spec."""

from collections.abc import Iterator

from ..meta.field import Path
from ..meta.objects import Object

CONTAINER_LISTS = ("initContainers", "containers", "ephemeralContainers")
STATUS_LISTS = ("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses")


def all_containers(spec: Object) -> list[Object]:
    containers: list[Object] = []
    for field in CONTAINER_LISTS:
        containers += spec.get(field) or ()
    return containers


def containers_with_paths(spec: Object, path: Path) -> Iterator[tuple[Object, Path]]:
    for field in CONTAINER_LISTS:
        if containers := spec.get(field):
            for index, container in enumerate(containers):
                yield container, (path / field)[index]


def is_sidecar(init_container: Object) -> bool:
    return init_container.get("restartPolicy") == "Always"


def is_windows(spec: Object) -> bool:
    return spec.get("os") == {"name": "windows"}

"""The ConfigMaps and Secrets without which a pod cannot start."""

from collections.abc import Iterator
from typing import NamedTuple

from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory

SOURCES = {"ConfigMap": "configmaps", "Secret": "secrets"}
_ROOT_CA = "kube-root-ca.crt"  # every pod mounts it, and pods run even where its publisher is switched off


class Lack(NamedTuple):
    kind: str
    name: str
    message: str
    volume: str  # or nothing, if it is wanted for the environment


class _Need(NamedTuple):
    kind: str
    name: str
    keys: list[str]
    volume: str = ""


def first_lack(informer: InformerFactory, pod: Object) -> Lack | None:
    namespace = pod["metadata"]["namespace"]
    for need in (*_of_volumes(pod), *_of_environment(pod)):
        source = informer(SOURCES[need.kind]).get(namespace, need.name)
        if source is None:
            return Lack(need.kind, need.name, f'{need.kind.lower()} "{need.name}" not found', need.volume)
        for key in need.keys:
            if key not in source.get("data", ()) and not (need.volume and key in source.get("binaryData", ())):
                return Lack(need.kind, need.name, _without_key(need, namespace, key), need.volume)
    return None


def _without_key(need: _Need, namespace: str, key: str) -> str:
    if not need.volume:
        return f"couldn't find key {key} in {need.kind} {namespace}/{need.name}"
    if need.kind == "Secret":
        return f"references non-existent secret key: {key}"
    return f"configmap references non-existent config key: {key}"


def _of_volumes(pod: Object) -> Iterator[_Need]:
    for volume in pod["spec"].get("volumes", ()):
        for source in volume.get("projected", {}).get("sources") or (volume,):
            for kind, found in _required(source, "configMap", "secret"):
                if (name := found.get("secretName") or found.get("name", "")) != _ROOT_CA:
                    yield _Need(kind, name, [item["key"] for item in found.get("items", ())], volume["name"])


def _of_environment(pod: Object) -> Iterator[_Need]:
    for container in (*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"]):
        for source in container.get("envFrom", ()):
            for kind, found in _required(source, "configMapRef", "secretRef"):
                yield _Need(kind, found.get("name", ""), [])
        for variable in container.get("env", ()):
            for kind, found in _required(variable.get("valueFrom", {}), "configMapKeyRef", "secretKeyRef"):
                yield _Need(kind, found.get("name", ""), [found["key"]])


def _required(holder: Object, *fields: str) -> Iterator[tuple[str, Object]]:
    for kind, field in zip(SOURCES, fields, strict=True):
        if field in holder and not holder[field].get("optional"):
            yield kind, holder[field]

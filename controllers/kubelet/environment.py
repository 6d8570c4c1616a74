"""A container's variables as the kubelet works them out, and the `$(NAME)` references to them."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping

from ...registry.gocompat.text import quote
from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory
from .downward import field_value, resource_value
from .env_files import value_in
from .sources import Lack, Source, reference_in

_REFERENCE = re.compile(r"\$(?:\$|\(([^)]*)(\)|\Z))")
# Variables that each repeat the one before would double in size without end. Linux passes on less than this.
_MAX_EXPANSION = 2**20

FileReader = Callable[[str, str], str]  # from a volume's name and a path in it. Raises Lack.


def environment_of(
    informer: InformerFactory, pod: Object, container: Object, read: FileReader | None = None
) -> dict[str, str]:
    """`env` overrides `envFrom`, which overrides the Services' variables. Raises Lack.

    Without `read`, a variable from a file has its key for a value.
    """
    own, links = dict(_imported(informer, pod, container)), dict(_service_variables(informer, pod))
    for variable in container.get("env", ()):
        if "value" in variable or not variable.get("valueFrom"):
            own[variable["name"]] = expand(variable.get("value", ""), ChainMap(own, links))
        elif reference := variable["valueFrom"].get("fileKeyRef"):
            if found := _from_file(reference, read) if read else reference["key"]:
                own[variable["name"]] = found
        elif (value := _referred(informer, pod, container, variable["valueFrom"])) is not None:
            own[variable["name"]] = value
    return links | own


def expand(text: str, env: Mapping[str, str]) -> str:
    """`$$` is a dollar sign, and a reference to an unknown name stays as it is. Raises Lack."""
    return _substitute(text, lambda name: env.get(name, f"$({name})"))


def sub_path(mount: Object, env: Mapping[str, str]) -> str:
    """The part of its volume that a mount shows. Raises Lack."""
    missing = set()

    def required(name: str) -> str:
        if not env.get(name):
            missing.add(name)
        return env.get(name, "")

    path = _substitute(mount["subPathExpr"], required) if "subPathExpr" in mount else mount.get("subPath", "")
    if missing:
        raise Lack(f"missing value for {', '.join(sorted(missing))}")
    if path.startswith("/"):
        raise Lack(f"error SubPath `{path}` must not be an absolute path")
    if ".." in path.split("/"):
        raise Lack(f"unable to provision SubPath `{path}`: must not contain '..'")
    return path


def _substitute(text: str, value_of: Callable[[str], str]) -> str:
    added = 0

    def replace(reference: re.Match[str]) -> str:
        nonlocal added
        if not reference[2]:  # an escape, or the rest of a text in which no reference is closed
            return reference[0].replace("$$", "$")
        value = value_of(reference[1])
        if (added := added + len(value)) > _MAX_EXPANSION:
            raise Lack(f"the references to variables in one value expand to more than {_MAX_EXPANSION} characters")
        return value

    return _REFERENCE.sub(replace, text)


def _imported(informer: InformerFactory, pod: Object, container: Object) -> Iterator[tuple[str, str]]:
    for entry in container.get("envFrom", ()):
        if found := reference_in(entry, "Ref"):
            source = Source(informer, pod, *found)
            yield from ((entry.get("prefix", "") + key, _text(source, key)) for key in source.all_keys())


def _referred(informer: InformerFactory, pod: Object, container: Object, origin: Object) -> str | None:
    """None for an optional key that is missing."""
    if found := reference_in(origin, "KeyRef"):
        source, key = Source(informer, pod, *found), found[1]["key"]
        return _text(source, key) if source.has(key) else None
    if "resourceFieldRef" in origin:
        return resource_value(informer, pod, origin["resourceFieldRef"], container["name"])
    return field_value(pod, origin["fieldRef"]) if "fieldRef" in origin else ""


def _from_file(reference: Object, read: FileReader) -> str:
    key, path = reference["key"], reference["path"]
    value = value_in(read(reference["volumeName"], path), key)
    if not value and not reference.get("optional"):
        raise Lack(f"environment variable key {quote(key)} not found in file {quote(path)}")
    return value


def _text(source: Source, key: str) -> str:
    return source.value(key).decode(errors="surrogateescape")  # as `os.environ` holds bytes that are not text


def _service_variables(informer: InformerFactory, pod: Object) -> Iterator[tuple[str, str]]:
    services = informer("services")
    linked = services.in_namespace(pod["metadata"]["namespace"]) if pod["spec"].get("enableServiceLinks") else ()
    for service in filter(None, (services.get("default", "kubernetes"), *linked)):
        if service["spec"].get("clusterIP", "None") != "None":
            yield from _links(_shouted(service["metadata"]["name"]), service["spec"])


def _links(name: str, spec: Object) -> Iterator[tuple[str, str]]:
    """Kubernetes' own variables, and those that Docker's links had."""
    address = spec["clusterIP"]
    host = f"[{address}]" if ":" in address else address
    yield f"{name}_SERVICE_HOST", address
    for index, port in enumerate(spec["ports"]):
        number, protocol = str(port["port"]), port["protocol"].lower()
        url, link = f"{protocol}://{host}:{number}", f"{name}_PORT_{number}_{port['protocol']}"
        if index == 0:
            yield from ((f"{name}_SERVICE_PORT", number), (f"{name}_PORT", url))
        if "name" in port:
            yield f"{name}_SERVICE_PORT_{_shouted(port['name'])}", number
        yield from ((link, url), (f"{link}_PROTO", protocol), (f"{link}_PORT", number), (f"{link}_ADDR", address))


def _shouted(name: str) -> str:
    return name.upper().replace("-", "_")

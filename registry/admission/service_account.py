"""A pod runs as a service account that exists, and gets that account's token and pull secrets."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from ...storage.log import Log
from ...storage.record import Change, key_of
from ..gocompat.text import quote
from ..meta.names import generate_name
from ..meta.objects import Object, annotations_of, clone, dig
from ..rest.informer import InformerFactory
from .plugin import CREATE, UPDATE, Attributes, Plugin

_MIRROR = "kubernetes.io/config.mirror"
_ENFORCE = "kubernetes.io/enforce-mountable-secrets"
_TRUE = ("1", "t", "T", "true", "TRUE", "True")
_DEFAULT_ACCOUNT_WAIT = 1.5  # seconds, for the controller that gives a new namespace its account
_VOLUME_PREFIX = "kube-api-access-"
_MOUNT_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
_NAMESPACE_FILE = {"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}
_TOKEN_VOLUME = {
    "sources": [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
        {"downwardAPI": {"items": [_NAMESPACE_FILE]}},
    ],
    "defaultMode": 0o644,
}
_CONTAINERS = {"initContainers": "init container", "containers": "container"}
_EPHEMERAL = {"ephemeralContainers": "ephemeral container"}
_SOURCE_SECRETS = (("secretName",), ("secretRef", "name"), ("nodePublishSecretRef", "name"))


class ServiceAccount(Plugin):
    concerns = {"pods": (CREATE,), "pods/ephemeralcontainers": (UPDATE,)}

    def __init__(self, informer: InformerFactory, *, log: Log) -> None:
        super().__init__(informer)
        self.log = log

    async def mutate(self, attributes: Attributes) -> None:
        if attributes.operation != CREATE:
            return
        spec = attributes.new["spec"]
        if _MIRROR not in annotations_of(attributes.new):
            spec["serviceAccountName"] = spec["serviceAccount"] = spec.get("serviceAccountName") or "default"
            account = await self._account(attributes)
            if spec.get("automountServiceAccountToken", account.get("automountServiceAccountToken", True)):
                _mount_token(spec)
            if not spec.get("imagePullSecrets") and account.get("imagePullSecrets"):
                spec["imagePullSecrets"] = clone(account["imagePullSecrets"])
        await self.validate(attributes)

    async def validate(self, attributes: Attributes) -> None:
        pod = attributes.new
        if attributes.operation == CREATE and _MIRROR in annotations_of(pod):
            faults = _mirror_faults(pod["spec"])
        else:
            account = await self._account(attributes)
            if annotations_of(account).get(_ENFORCE) not in _TRUE:
                return
            faults = _foreign_secrets(pod["spec"], account, only_ephemeral=attributes.operation == UPDATE)
        if fault := next(faults, None):
            raise attributes.forbid(fault)

    async def _account(self, attributes: Attributes) -> Object:
        namespace, name = attributes.namespace, attributes.new["spec"].get("serviceAccountName")
        if not name:
            raise attributes.forbid(f"no service account specified for pod {namespace}/{attributes.name}")
        accounts = self.informer("serviceaccounts")
        if name == "default" and not accounts.get(namespace, name):
            await self._arrival(key_of(namespace, name))
        if account := accounts.get(namespace, name):
            return account
        missing = f"serviceaccount {quote(name)} not found"
        raise attributes.forbid(f"error looking up service account {namespace}/{name}: {missing}")

    async def _arrival(self, key: str) -> None:
        arrived = asyncio.Event()

        def notice(change: Change) -> None:
            if change.key == key:
                arrived.set()

        stop = self.log.listen("serviceaccounts", notice)
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(arrived.wait(), _DEFAULT_ACCOUNT_WAIT)
        finally:
            stop()


def _mount_token(spec: Object) -> None:
    volumes = spec.get("volumes") or []
    present = next((volume["name"] for volume in volumes if volume.get("name", "").startswith(_VOLUME_PREFIX)), None)
    name, needed = present or generate_name(_VOLUME_PREFIX), False
    for _, container in _containers(spec, _CONTAINERS):
        mounts = container.get("volumeMounts") or []
        if all(mount.get("mountPath") != _MOUNT_PATH for mount in mounts):
            container["volumeMounts"] = [*mounts, {"name": name, "readOnly": True, "mountPath": _MOUNT_PATH}]
            needed = True
    if needed and not present:
        spec["volumes"] = [*volumes, {"name": name, "projected": clone(_TOKEN_VOLUME)}]


def _containers(spec: Object, titles: dict[str, str]) -> Iterator[tuple[str, Object]]:
    return ((title, container) for field, title in titles.items() for container in spec.get(field) or ())


def _environment_secrets(spec: Object, titles: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each secret that a container's environment reads, with words for where."""
    for title, container in _containers(spec, titles):
        who = f"{title} {container['name']}"
        for variable in container.get("env") or ():
            if (reference := dig(variable, "valueFrom", "secretKeyRef")) is not None:
                yield reference.get("name", ""), f"{who} with envVar {variable['name']} referencing"
        for source in container.get("envFrom") or ():
            if (reference := source.get("secretRef")) is not None:
                yield reference.get("name", ""), f"{who} with envFrom referencing"


def _mirror_faults(spec: Object) -> Iterator[str]:
    volumes = spec.get("volumes") or ()
    projections = [source for volume in volumes for source in dig(volume, "projected", "sources") or ()]
    secrets = [name for name, _ in _environment_secrets(spec, _CONTAINERS | _EPHEMERAL)]
    secrets += (reference.get("name", "") for reference in spec.get("imagePullSecrets") or ())
    secrets += (dig(source, *path) for volume in volumes for source in volume.values() for path in _SOURCE_SECRETS)
    secrets += (dig(source, "secret", "name") for source in projections)
    if spec.get("serviceAccountName"):
        yield "a mirror pod may not reference service accounts"
    if any(secrets):
        yield "a mirror pod may not reference secrets"
    if any(source.get("serviceAccountToken") is not None for source in projections):
        yield "a mirror pod may not use ServiceAccountToken volume projections"


def _foreign_secrets(spec: Object, account: Object, *, only_ephemeral: bool) -> Iterator[str]:
    because = f"is not allowed because service account {account['metadata']['name']} does not reference that"
    mountable = {secret.get("name", "") for secret in account.get("secrets") or ()}
    pullable = {secret.get("name", "") for secret in account.get("imagePullSecrets") or ()}
    if only_ephemeral:
        spec = {field: spec.get(field) for field in _EPHEMERAL}
    sources = (volume["secret"] for volume in spec.get("volumes") or () if volume.get("secret") is not None)
    used = [(source.get("secretName", ""), "volume with") for source in sources]
    used += _environment_secrets(spec, _EPHEMERAL if only_ephemeral else _CONTAINERS)
    for name, where in used:
        if name not in mountable:
            yield f'{where} secret.secretName="{name}" {because} secret'
    for index, reference in enumerate(spec.get("imagePullSecrets") or ()):
        if (name := reference.get("name", "")) not in pullable:
            yield f'imagePullSecrets[{index}].name="{name}" {because} imagePullSecret'

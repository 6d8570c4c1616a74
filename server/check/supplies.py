"""Whether the Secrets, ConfigMaps and claims that pods need are there, or will be made by something that is not run."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...controllers.kubelet.sources import SOURCES
from ...controllers.volumes.matching import STORAGE_PROVISIONER
from ...registry.assembly import Registry
from ...registry.gocompat.text import quote
from ...registry.helpers.containers import all_containers
from ...registry.helpers.storage_classes import STORAGE_CLASSES, storage_class_of
from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.meta.users import AUTHENTICATED, Access, User, account_groups, account_user_name
from .findings import Severity, name_of, title_of
from .pod_templates import CLAIM, Need, needs_of

_RESOURCES = SOURCES | {CLAIM: "persistentvolumeclaims"}
# Where the objects of well-known operators name the Secret that is made for them. The first that is set counts.
_SECRET_MAKERS: dict[str, list[tuple[str, ...]]] = {
    "Certificate": [("spec", "secretName")],
    "ExternalSecret": [("spec", "target", "name"), ("metadata", "name")],
    "SealedSecret": [("metadata", "name")],
    "VaultStaticSecret": [("spec", "destination", "name")],
    "VaultDynamicSecret": [("spec", "destination", "name")],
    "Service": [("metadata", "annotations", "service.beta.openshift.io/serving-cert-secret-name")],
}


class Verdict(NamedTuple):
    severity: Severity
    reason: str
    message: str


class Supplies:
    def __init__(self, registry: Registry, namespace: str) -> None:
        """Make it before anything is applied: what a pod runs with by then exists, though a dump may lack it."""
        self._registry = registry
        self._namespace = namespace
        running = (pod for pod in registry.informer("pods").all() if pod["status"].get("phase") == "Running")
        self._in_use = {(pod["metadata"]["namespace"], *need[:2]) for pod in running for need in needs_of(pod["spec"])}
        self._refused: set[tuple[str, str, str]] = set()
        self._makers: dict[tuple[str, str], Object] = {}
        self._jobs: list[Object] = []

    def expect(self, accepted: Iterable[Object], refused: Iterable[Object]) -> None:
        """What has been applied so far. A pod is not blamed for an object whose refusal is reported anyway."""
        accepted, refused = list(accepted), list(refused)
        self._refused = {(self._namespace_of(obj), obj["kind"], name_of(obj)) for obj in refused}
        self._makers = {(self._namespace_of(obj), name): obj for obj in accepted + refused for name in _secret_of(obj)}
        self._jobs = [obj for obj in accepted if (obj["apiVersion"], obj["kind"]) == ("batch/v1", "Job")]

    def _namespace_of(self, obj: Object) -> str:
        return str(dig(obj, "metadata", "namespace") or self._namespace)

    def find(self, namespace: str, need: Need) -> Object | None:
        return self._registry.informer(_RESOURCES[need.kind]).get(namespace, need.name)

    def judge(self, namespace: str, need: Need) -> Iterator[Verdict]:
        title = f"{need.kind} {quote(need.name)}"
        if found := self.find(namespace, need):
            absent = [key for key in need.keys if key not in found.get("data", {}) | found.get("binaryData", {})]
            for key in absent:
                yield self._lack(namespace, need, f"{title} has no key {quote(key)}", "patch")
        elif (namespace, need.kind, need.name) not in self._in_use | self._refused:
            yield self._lack(namespace, need, f"{title} is missing", "create")

    def _lack(self, namespace: str, need: Need, what: str, verb: str) -> Verdict:
        if need.kind == "Secret" and (maker := self._makers.get((namespace, need.name))):
            return Verdict("note", "MadeLater", f"{what}, but will be made for {title_of(maker)}")
        clues = [(self._clues(job, namespace, need, verb), title_of(job)) for job in self._jobs]
        count, job = max(clues, key=lambda clue: clue[0], default=(0, ""))
        if count == 2:
            return Verdict("note", "MadeLater", f"{what}, but {job} names it and may {verb} it")
        if count == 1:
            return Verdict("warning", f"Missing{need.kind}", f"{what}, so its pods wait unless {job} makes it")
        return Verdict("error", f"Missing{need.kind}", f"{what}, so its pods cannot start")

    def _clues(self, job: Object, namespace: str, need: Need, verb: str) -> int:
        """One if the Job's arguments name the object, and one if RBAC lets it make it. None if it waits for it too."""
        spec, home = job["spec"]["template"]["spec"], job["metadata"]["namespace"]
        if home == namespace and any(other[:2] == need[:2] for other in needs_of(spec)):
            return 0
        account = account_user_name(home, spec.get("serviceAccountName") or "default")
        user = User(account, groups=(*account_groups(home), AUTHENTICATED))
        access = Access(user, verb, "", "v1", _RESOURCES[need.kind], "", namespace, need.name * (verb != "create"))
        return self._registry.authorizer.allows(access) + (need.name in _words_of(spec))

    def judge_claim(self, claim: Object) -> Iterator[Verdict]:
        """One that waits for a pod is left to the scheduler."""
        if claim["status"].get("phase") == "Bound":
            return
        title, name = f"{CLAIM} {quote(claim['metadata']['name'])}", storage_class_of(claim)
        storage_class = self._registry.informer(STORAGE_CLASSES).get("", name) or {}
        if provisioner := annotations_of(claim).get(STORAGE_PROVISIONER):
            yield Verdict("note", "MadeLater", f"{title} will get its volume from {provisioner}")
        elif name and not storage_class and "volumeName" not in claim["spec"]:
            yield Verdict("error", "UnboundClaim", f"{title} gets no volume: StorageClass {quote(name)} is missing")
        elif storage_class.get("volumeBindingMode") != "WaitForFirstConsumer":
            yield Verdict("error", "UnboundClaim", f"{title} gets no volume: no PersistentVolume fits it")


def _secret_of(obj: Object) -> list[str]:
    return [name for path in _SECRET_MAKERS.get(obj["kind"], ()) if isinstance(name := dig(obj, *path), str)][:1]


def _words_of(spec: Object) -> set[str]:
    texts = (
        text
        for container in all_containers(spec)
        for text in (
            *container.get("command", ()),
            *container.get("args", ()),
            *(variable.get("value", "") for variable in container.get("env", ())),
        )
    )
    return {word for text in texts for word in re.findall(r"[\w.-]+", text)}

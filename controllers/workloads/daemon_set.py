"""DaemonSet: one pod on each node that fits."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from ...registry.helpers.pod_conditions import has_finished, is_ready
from ...registry.meta.objects import Object, annotations_of, dig, labels_of
from ...registry.rest.records import key_for
from ..nodes.placement import REQUIRED, selects_node, taints_of, untolerated
from ..pods import is_active, portion
from ..runtime.owners import is_leaving
from .hashes import template_hash
from .history import REVISION_LABEL, Historian, revision_of
from .owner import add_to, pod_from

_GENERATION = "deprecated.daemonset.template.generation"
_TOLERATED = {
    **dict.fromkeys(("not-ready", "unreachable"), "NoExecute"),
    **dict.fromkeys(("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"), "NoSchedule"),
}


@dataclass
class _Post:
    """A node, as one DaemonSet sees it."""

    wants_pod: bool = False
    keeps_pod: bool = False
    pods: list[Object] = field(default_factory=list)  # oldest first


class DaemonSets(Historian):
    component = "daemonset-controller"
    resource, kind = "daemonsets.apps", "DaemonSet"
    hash_label = REVISION_LABEL

    def watch(self) -> None:
        super().watch()
        self._nodes = self.observe("nodes", self._node_changed)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if not old or not new or labels_of(old) != labels_of(new) or taints_of(old) != taints_of(new):
            for key in self.owners.objects:
                self.enqueue(key)

    def size(self, key: str) -> int:
        return len(self._nodes.objects)

    def digest(self, owner: Object, data: Object, collisions: int | None) -> str:
        return template_hash(owner["spec"]["template"], collisions)

    async def reconcile(self, owner: Object) -> None:
        if is_leaving(owner):
            return
        pods = await self.claim(owner)
        revision, collisions = await self.latest_revision(owner)
        digest = labels_of(revision).get(REVISION_LABEL, "")
        nodes, doomed = self._plan(owner, digest)
        try:
            await self.each(doomed, partial(self.delete_pod, owner))
            await self.each((_new_pod(owner, node, digest) for node in nodes), partial(self.create_pod, owner))
        finally:
            await self.report(owner, owner["status"] | self._counts(owner, digest) | {"collisionCount": collisions})
        await self.trim_history(owner, {digest, *map(revision_of, pods)})

    def _posts(self, owner: Object) -> dict[str, _Post]:
        posts: defaultdict[str, _Post] = defaultdict(_Post)
        spec = _tolerant(owner["spec"]["template"]["spec"])
        for name, node in self._nodes.objects.items():
            if spec.get("nodeName", name) == name and selects_node(spec, node):
                barring = untolerated(spec, taints_of(node))
                posts[name] = _Post(not barring, all(taint["effect"] != "NoExecute" for taint in barring))
        for pod in sorted(self.owned(owner), key=lambda pod: (pod["metadata"]["creationTimestamp"], key_for(pod))):
            posts[_node_of(pod)].pods.append(pod)
        return posts

    def _plan(self, owner: Object, digest: str) -> tuple[list[str], list[Object]]:
        """The nodes to give a pod, and the pods to delete."""
        posts, strategy = self._posts(owner), owner["spec"]["updateStrategy"]
        available = {key_for(pod) for pod in self.available(owner, self.owned(owner))}
        rolls, total = strategy["type"] == "RollingUpdate", sum(post.wants_pod for post in posts.values())
        surge, room = (
            portion(strategy["rollingUpdate"][name], total, round_up=True) if rolls else 0
            for name in ("maxSurge", "maxUnavailable")
        )
        room = surge or room or int(rolls)  # how many nodes may be in the middle of an update
        nodes, doomed, waiting = [], [], []
        for name, post in posts.items():
            live = [pod for pod in post.pods if is_active(pod)] if post.keeps_pod else []
            new = next((pod for pod in live if revision_of(pod) == digest), None)
            old = next((pod for pod in live if revision_of(pod) != digest), None)
            if new and old and (not surge or key_for(new) in available):
                old = None
            doomed += [pod for pod in post.pods if pod is not new and pod is not old and not is_leaving(pod)]
            if not post.wants_pod:
                continue
            if not post.pods:
                nodes.append(name)
            if new or not old:
                is_updating = not new or key_for(new) not in available
                room -= is_updating and (not surge or old is not None)
            elif rolls:
                waiting.append((key_for(old) in available, name, old))
        # A pod that is not available is replaced whatever the limit.
        for is_available, name, old in sorted(waiting, key=lambda entry: entry[:2]):
            if room > 0 or not is_available:
                room -= is_available or not surge
                if surge:
                    nodes.append(name)
                else:
                    doomed.append(old)
        return nodes, doomed

    def _counts(self, owner: Object, digest: str) -> Object:
        posts = self._posts(owner)
        desired = sum(post.wants_pod for post in posts.values())
        running = {
            name: live[0] for name, post in posts.items() if (live := [p for p in post.pods if not has_finished(p)])
        }
        placed = [pod for name, pod in running.items() if posts[name].wants_pod]
        available = len(self.available(owner, placed))
        return {
            "observedGeneration": owner["metadata"]["generation"],
            "desiredNumberScheduled": desired,
            "currentNumberScheduled": len(placed),
            "numberMisscheduled": len(running.keys() & self._nodes.objects.keys()) - len(placed),
            "numberReady": sum(map(is_ready, placed)),
            "updatedNumberScheduled": sum(revision_of(pod) == digest for pod in placed),
            "numberAvailable": available,
            "numberUnavailable": desired - available,
        }


def _tolerant(spec: Object) -> Object:
    """A daemon stays on its node through trouble that drives other pods away."""
    names = _TOLERATED | ({"network-unavailable": "NoSchedule"} if spec.get("hostNetwork") else {})
    added = {
        (f"node.kubernetes.io/{name}", effect): {
            "key": f"node.kubernetes.io/{name}",
            "operator": "Exists",
            "effect": effect,
        }
        for name, effect in names.items()
    }
    own = [
        added.pop((found.get("key"), found.get("effect")), found) if found.get("operator") == "Exists" else found
        for found in spec.get("tolerations", ())
    ]
    return spec | {"tolerations": [*own, *added.values()]}


def _new_pod(owner: Object, node: str, digest: str) -> Object:
    """The scheduler places it, by an affinity for that one node."""
    pod = pod_from(owner)
    generation = annotations_of(owner).get(_GENERATION)
    add_to(
        pod["metadata"],
        "labels",
        {REVISION_LABEL: digest} | ({"pod-template-generation": generation} if generation else {}),
    )
    only_there = {
        "nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}]
    }
    affinity = pod["spec"].get("affinity", {})
    affinity = affinity | {"nodeAffinity": affinity.get("nodeAffinity", {}) | {REQUIRED: only_there}}
    return pod | {"spec": _tolerant(pod["spec"]) | {"affinity": affinity}}


def _node_of(pod: Object) -> str:
    terms = dig(pod["spec"], "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms") or ()
    named = (rule["values"][0] for term in terms for rule in term.get("matchFields", ()) if rule["operator"] == "In")
    return pod["spec"].get("nodeName") or next(named, "")

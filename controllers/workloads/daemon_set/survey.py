"""How each node stands for one DaemonSet. Only the nodes where something has changed are looked at again."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from ....registry.helpers.pod_conditions import has_finished, is_ready
from ....registry.meta.objects import Object
from ...nodes.placement import selects_node, taints_of, untolerated
from ...pods import available_from, is_active, portion
from ...runtime.owners import is_leaving
from ..history import revision_of
from ..roster import Roster
from .pods import is_updated, tolerant

ON_NODE = "node"  # with a node's name, a group of the roster


class Mark(Enum):
    # For the status.
    DESIRED = auto()
    SCHEDULED = auto()
    MISSCHEDULED = auto()
    READY = auto()
    AVAILABLE = auto()
    UPDATED = auto()
    # For the next step.
    VACANT = auto()
    UNTIDY = auto()  # it has pods that should go
    WARMING = auto()
    UPDATING = auto()  # it counts against maxUnavailable or maxSurge
    OUTDATED = auto()
    BROKEN = auto()  # its pod is outdated and unavailable, and so is replaced whatever the limit
    SERVING = auto()


class Post(NamedTuple):
    """A node, as the DaemonSet sees it."""

    wants_pod: bool
    keeps_pod: bool
    pods: list[Object]  # the one to keep first
    unwanted: list[Object]


class Survey:
    def __init__(self, owner: Object, digest: str, nodes: Iterable[str]) -> None:
        self.digest = digest
        self.stale = set(nodes)
        self.posts: dict[str, Post] = {}
        self.marked: defaultdict[Mark, dict[str, None]] = defaultdict(dict)
        self.due = math.inf  # when the next pod becomes available
        self._owner, self._now = owner, 0.0
        self._spec = tolerant(owner["spec"]["template"]["spec"])
        self.surges = self.limit("maxSurge", 1) > 0

    def limit(self, name: str, nodes: int) -> int:
        strategy = self._owner["spec"]["updateStrategy"]
        return (
            portion(strategy["rollingUpdate"][name], nodes, round_up=True) if strategy["type"] == "RollingUpdate" else 0
        )

    def count(self, mark: Mark) -> int:
        return len(self.marked[mark])

    def refresh(self, nodes: Mapping[str, Object], roster: Roster, now: float) -> None:
        names, self.stale, self._now, self.due = self.stale.union(self.marked[Mark.WARMING]), set(), now, math.inf
        for name in sorted(filter(None, names)):
            for marked in self.marked.values():
                marked.pop(name, None)
            pods = [pod for pod in roster[ON_NODE, name].values() if not (is_leaving(pod) and has_finished(pod))]
            post = self.posts[name] = self._post(nodes.get(name), sorted(pods, key=_seniority))
            for mark in (*self._counted(post, name in nodes), *self._needs(post), *self._progress(post)):
                self.marked[mark][name] = None

    def _post(self, node: Object | None, pods: list[Object]) -> Post:
        staying = [pod for pod in pods if not is_leaving(pod)]
        if node is None:  # those that were bound to it are for the pod garbage collector
            return Post(False, False, pods, [pod for pod in staying if "nodeName" not in pod["spec"]])
        name = node["metadata"]["name"]
        fits = self._spec.get("nodeName", name) == name and selects_node(self._spec, node)
        barring = untolerated(self._spec, taints_of(node))
        if not fits or any(taint["effect"] == "NoExecute" for taint in barring):
            return Post(False, False, pods, staying)
        kept = self._worth_keeping(list(filter(is_active, pods)))
        return Post(not barring, True, pods, [pod for pod in staying if pod not in kept])

    def _worth_keeping(self, running: list[Object]) -> list[Object]:
        """One pod. In a surge, an old one too for as long as it stands in for the new."""
        new = [pod for pod in running if revision_of(pod) == self.digest][:1]
        old = [pod for pod in running if revision_of(pod) != self.digest][:1]
        if not (self.surges and new and old):
            return running[:1]
        return new + old if is_ready(old[0]) and not self._is_available(new[0]) else new

    def _counted(self, post: Post, node_exists: bool) -> Iterator[Mark]:
        if post.wants_pod:
            yield Mark.DESIRED
            for pod in post.pods[:1]:
                facts = {
                    Mark.SCHEDULED: True,
                    Mark.READY: is_ready(pod),
                    Mark.AVAILABLE: self._is_available(pod),
                    Mark.UPDATED: is_updated(self._owner, pod, self.digest),
                }
                yield from filter(facts.get, facts)
        elif post.pods and node_exists:
            yield Mark.MISSCHEDULED

    def _needs(self, post: Post) -> Iterator[Mark]:
        if post.wants_pod and not (any(map(is_active, post.pods)) if self.surges else post.pods):
            yield Mark.VACANT
        if post.unwanted:
            yield Mark.UNTIDY
        for moment in map(self._available_from, post.pods):
            if self._now < moment < math.inf:
                self.due = min(self.due, moment)
                yield Mark.WARMING

    def _progress(self, post: Post) -> Iterator[Mark]:
        pods = [pod for pod in post.pods if not is_leaving(pod)]
        old = [pod for pod in pods if not is_updated(self._owner, pod, self.digest)]
        is_serving = any(map(self._is_available, (old or pods)[:1]))
        if is_serving:
            yield Mark.SERVING
        if old and len(pods) == 1:
            yield Mark.OUTDATED if is_serving else Mark.BROKEN
        if len(pods) > 1 or (not self.surges and not is_serving and (post.wants_pod or post.pods)):
            yield Mark.UPDATING

    def _available_from(self, pod: Object) -> float:
        return available_from(pod, self._owner["spec"].get("minReadySeconds", 0))

    def _is_available(self, pod: Object) -> bool:
        return self._available_from(pod) <= self._now


def _seniority(pod: Object) -> tuple[bool, str, str]:
    return "nodeName" not in pod["spec"], pod["metadata"]["creationTimestamp"], pod["metadata"]["name"]

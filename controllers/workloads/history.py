"""The templates that a StatefulSet or a DaemonSet has had, each kept as a ControllerRevision."""

from collections.abc import Hashable, Iterable

import orjson

from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, annotations_of, dig, labels_of
from ...registry.schema.errors import DecodeError
from ..runtime.owners import owner_reference
from .pod_owner import PodOwner

REVISIONS = "controllerrevisions.apps"
REVISION_LABEL = "controller-revision-hash"
_MAX_PREFIX = 223


class Historian(PodOwner):
    dependents = ("pods", REVISIONS)
    hash_label: str

    def digest(self, owner: Object, data: Object, collisions: int | None) -> str:
        raise NotImplementedError

    def groups_of(self, pod: Object) -> Iterable[Hashable]:
        yield REVISION_LABEL, revision_of(pod)

    def revisions(self, owner: Object) -> list[Object]:
        """Oldest first."""
        return sorted(self.owned(owner, REVISIONS), key=_order)

    async def latest_revision(self, owner: Object) -> tuple[Object, int | None]:
        """The one that has the owner's template, made or renumbered to be the last; and the collision count."""
        await self.claim(owner, REVISIONS)
        revisions = self.revisions(owner)
        data = _patch_of(owner)
        number, collisions = _number(revisions[-1]) + 1 if revisions else 1, owner["status"].get("collisionCount")
        if equal := [revision for revision in revisions if revision.get("data") == data]:
            if equal[-1] is revisions[-1]:
                return equal[-1], collisions
            return await self.client.update(REVISIONS, equal[-1] | {"revision": number}), collisions
        if revisions and self.follows_defaults and self._has_template(revisions[-1], owner):
            return revisions[-1], collisions
        while True:
            wanted: Object = self._revision(owner, self.digest(owner, data, collisions)) | {
                "data": data,
                "revision": number,
            }
            try:
                return await self.client.create(REVISIONS, wanted), collisions
            except ApiError as error:
                holder = self.informer(REVISIONS).get(owner["metadata"]["namespace"], wanted["metadata"]["name"])
                if error.reason != "AlreadyExists" or holder is None:
                    raise
            if holder.get("data") == data:
                return holder, collisions
            collisions = (collisions or 0) + 1

    @property
    def follows_defaults(self) -> bool:
        """Whether a revision is still the current one when only an upgrade has changed how its template is written."""
        return self.kind != "StatefulSet" or self.features.on("StatefulSetSemanticRevisionComparison")

    def _has_template(self, revision: Object, owner: Object) -> bool:
        codec = self.catalog.named(self.resource).endpoints[""].codec
        try:
            then = codec.decode({"spec": {"template": dig(revision, "data", "spec", "template")}}, [])
        except DecodeError:
            return False
        codec.default(then)
        return bool(codec.shape(then)["spec"]["template"] == owner["spec"]["template"])

    def _revision(self, owner: Object, digest: str) -> Object:
        return {
            "metadata": {
                "name": f"{owner['metadata']['name'][:_MAX_PREFIX]}-{digest}",
                "namespace": owner["metadata"]["namespace"],
                "labels": labels_of(owner["spec"]["template"]) | {self.hash_label: digest},
                "annotations": annotations_of(owner),
                "ownerReferences": [owner_reference(owner)],
            }
        }

    def is_in_use(self, owner: Object, label: str | None) -> bool:
        """Whether a pod names the revision so."""
        return bool(label and self.roster(owner)[REVISION_LABEL, label])

    async def delete_oldest(self, revisions: list[Object], count: int) -> None:
        for revision in revisions[: max(count, 0)]:
            await self.delete(REVISIONS, revision)


def _patch_of(owner: Object) -> Object:
    """With its keys in order, since clients find the current revision by comparing bytes."""
    patch = {"spec": {"template": owner["spec"]["template"] | {"$patch": "replace"}}}
    ordered: Object = orjson.loads(orjson.dumps(patch, option=orjson.OPT_SORT_KEYS))
    return ordered


def _order(revision: Object) -> tuple[int, str, str]:
    return _number(revision), revision["metadata"]["creationTimestamp"], revision["metadata"]["name"]


def _number(revision: Object) -> int:
    return int(revision["revision"])


def revision_of(pod: Object) -> str | None:
    return labels_of(pod).get(REVISION_LABEL)

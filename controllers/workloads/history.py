"""The templates that a StatefulSet or a DaemonSet has had, each kept as a ControllerRevision."""

from collections.abc import Container

from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, annotations_of, dig, labels_of
from ..runtime.owners import owner_reference
from .owner import Owner

REVISIONS = "controllerrevisions.apps"
REVISION_LABEL = "controller-revision-hash"
_MAX_PREFIX = 223


class Historian(Owner):
    dependents = ("pods", REVISIONS)
    hash_label: str

    def digest(self, owner: Object, data: Object, collisions: int | None) -> str:
        raise NotImplementedError

    async def latest_revision(self, owner: Object) -> tuple[Object, int | None]:
        """The one that has the owner's template, made or renumbered to be the last; and the collision count."""
        revisions = sorted(await self.claim(owner, REVISIONS), key=_number)
        data = {"spec": {"template": owner["spec"]["template"] | {"$patch": "replace"}}}
        number, collisions = _number(revisions[-1]) + 1 if revisions else 1, owner["status"].get("collisionCount")
        if equal := [revision for revision in revisions if revision["data"] == data]:
            if equal[-1] is revisions[-1]:
                return equal[-1], collisions
            return await self.client.update(REVISIONS, equal[-1] | {"revision": number}), collisions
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
            if holder["data"] == data:
                return holder, collisions
            collisions = (collisions or 0) + 1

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

    async def trim_history(self, owner: Object, live: Container[str | None]) -> None:
        """`live` has the names or the hashes of those still in use, which do not count towards the limit."""
        spent = [
            revision
            for revision in sorted(self.owned(owner, REVISIONS), key=_number)
            if revision["metadata"]["name"] not in live and labels_of(revision).get(self.hash_label, "") not in live
        ]
        if (limit := owner["spec"]["revisionHistoryLimit"]) >= 0:
            for revision in spent[: max(len(spent) - limit, 0)]:
                await self.delete(REVISIONS, revision)


def _number(revision: Object) -> int:
    return int(revision["revision"])


def revision_of(pod: Object) -> str | None:
    return labels_of(pod).get(REVISION_LABEL)


def template_in(revision: Object) -> Object:
    return {"metadata": {}, "spec": {}} | (dig(revision, "data", "spec", "template") or {})

"""Owner references lead to deletions, so setting them takes the right to delete."""

from ...catalog.catalog import Catalog
from ...catalog.resource import Endpoint
from ...gocompat.text import quote
from ...meta.objects import Object, dig, split_api_version
from ...meta.users import Access
from ...rest.backend import Authorizer
from ...rest.informer import InformerFactory
from ..plugin import CREATE, UPDATE, Attributes, Plugin


class OwnerReferencesPermissionEnforcement(Plugin):
    def __init__(self, informer: InformerFactory, *, authorizer: Authorizer, catalog: Catalog) -> None:
        super().__init__(informer)
        self.authorizer = authorizer
        self.catalog = catalog

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return operation in (CREATE, UPDATE) and (endpoint.resource.storage, endpoint.subresource) != ("pods", "status")

    async def validate(self, attributes: Attributes) -> None:
        owners, before = (dig(obj, "metadata", "ownerReferences") or [] for obj in (attributes.new, attributes.old))
        if owners == before:
            return
        user, resource = attributes.request.user, attributes.request.endpoint.resource
        if attributes.old:
            target = (resource.plural, attributes.subresource, attributes.namespace, attributes.name)
            access = Access(user, "delete", resource.group, resource.version, *target)
            self._demand(attributes, access, "an ownerRef on a resource you can't delete")
        if self.authorizer.allows(Access(user, "update", "*", "*", "*", "finalizers", name="*")):
            return
        blocking = {owner["uid"] for owner in before if owner.get("blockOwnerDeletion")}
        for owner in owners:
            if owner.get("blockOwnerDeletion") and owner["uid"] not in blocking:
                what = "blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on"
                self._demand(attributes, self._finalizing(attributes, owner), what)

    def _finalizing(self, attributes: Attributes, owner: Object) -> Access:
        api_version, kind = owner["apiVersion"], owner["kind"]
        resource = self.catalog.of_kind(api_version, kind)
        if resource is None:
            raise attributes.forbid(
                f"cannot set blockOwnerDeletion in this case because cannot find RESTMapping for APIVersion "
                f"{api_version} Kind {kind}: no matches for kind {quote(kind)} in version {quote(api_version)}"
            )
        target = (resource.plural, "finalizers", attributes.namespace if resource.namespaced else "", owner["name"])
        return Access(attributes.request.user, "update", *split_api_version(api_version), *target)

    def _demand(self, attributes: Attributes, access: Access, what: str) -> None:
        allowed, reason = self.authorizer.decide(access)
        if not allowed:
            raise attributes.forbid(f"cannot set {what}: {reason}, <nil>")

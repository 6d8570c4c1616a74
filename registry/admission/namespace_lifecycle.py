"""Nothing is written into a namespace that is missing, or added to one that is going."""

from ..catalog.resource import Endpoint
from ..meta import errors
from ..meta.objects import Object, Qualified
from ..rest.informer import InformerFactory
from .plugin import CREATE, DELETE, UPDATE, Attributes, Plugin

_IMMORTAL = ("default", "kube-system", "kube-public")


class NamespaceLifecycle(Plugin):
    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        resource = endpoint.resource
        if resource.storage == "namespaces":
            return operation == DELETE
        tells_of_access = resource.storage == "localsubjectaccessreviews.authorization.k8s.io"
        return resource.namespaced and operation in (CREATE, UPDATE) and not tells_of_access

    async def mutate(self, attributes: Attributes) -> None:
        if attributes.operation == DELETE:
            if attributes.namespace in _IMMORTAL:
                raise attributes.forbid("this namespace may not be deleted")
        elif (
            existing_namespace(attributes, self.informer)["status"].get("phase") == "Terminating"
            and attributes.operation == CREATE
        ):
            name = attributes.namespace
            message = f"namespace {name} is being terminated"
            cause = {"reason": "NamespaceTerminating", "message": message, "field": "metadata.namespace"}
            why = f"unable to create new content in namespace {name} because it is being terminated"
            raise attributes.forbid(why, [cause])


def existing_namespace(attributes: Attributes, informer: InformerFactory) -> Object:
    """The namespace of the request. Raises NotFound."""
    found = informer("namespaces").objects.get(attributes.namespace)
    if found is None:
        raise errors.not_found(Qualified("", "namespaces"), attributes.namespace)
    return found

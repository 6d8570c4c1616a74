"""Keeps a definition for each template, and the statuses of templates and constraints."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from ...catalog.catalog import Catalog
from ...crds.definition import DEFINITIONS, Definition
from ...meta.errors import ApiError
from ...meta.objects import Object, dig
from ...meta.users import AUTHENTICATED, MASTERS, User, account_user_name
from ...rest.client import Client
from ...rest.informer import InformerFactory
from ..errors import RuleError
from ..kinds import TEMPLATE
from ..mutable import OWN_NAMESPACE
from ..status import pod_status, write_status
from .constraint import Constraint
from .library import Entry, Library
from .template import Template

GATEKEEPER = User(account_user_name(OWN_NAMESPACE, "gatekeeper-admin"), groups=(MASTERS, AUTHENTICATED))
_OPERATIONS = ("audit", "generate", "status", "webhook")


class Publisher:
    def __init__(
        self, library: Library, catalog: Catalog, informer: InformerFactory, definitions: Mapping[str, Definition]
    ) -> None:
        self._informer = informer
        self._library = library
        self._definitions = definitions
        self._client = Client(catalog, GATEKEEPER, "gatekeeper")
        self._defined: dict[str, Template] = {}  # by the name of the definition
        self._publishing = asyncio.Lock()

    async def publish(self) -> None:
        async with self._publishing:
            entries = await self._library.entries()
            for name in self._defined.keys() - {entry.storage for entry in entries}:
                await self._withdraw(name)
            for entry in entries:
                by_pod = pod_status(entry.obj, "templateUID", *_OPERATIONS)
                if error := await self._define(entry) or entry.error:
                    by_pod["errors"] = [error]
                await self._report(TEMPLATE.storage, entry.obj, {"byPod": [by_pod], "created": not error})
                for obj, read in list(entry.constraints.values()):
                    await self._report(entry.storage, obj, _constraint_status(obj, read))

    async def _define(self, entry: Entry) -> Object | None:
        """The error, if there is one."""
        name, exists = entry.storage, entry.storage in self._definitions
        if not entry.working or (exists and self._defined.get(name) is entry.working[0]):
            return None
        template, meta = entry.working[0], entry.obj["metadata"]
        owner = {"apiVersion": f"{TEMPLATE.group}/v1beta1", "kind": TEMPLATE.name, "name": meta["name"]}
        owner |= {"uid": meta["uid"], "controller": True, "blockOwnerDeletion": True}
        metadata = template.definition["metadata"] | {"ownerReferences": [owner]}
        try:
            await self._client.apply(DEFINITIONS, template.definition | {"metadata": metadata}, force=True)
        except ApiError as error:
            verb = "update" if exists else "create"
            return {"code": f"{verb}_error", "message": f"Could not {verb} CRD: {error}"}
        self._defined[name] = template
        return None

    async def _withdraw(self, name: str) -> None:
        """As the garbage collector would, which may not be running. A definition that was orphaned stays."""
        del self._defined[name]
        if (definition := self._definitions.get(name)) and definition.outline["metadata"].get("ownerReferences"):
            with suppress(ApiError):
                await self._client.delete(DEFINITIONS, "", name)

    async def _report(self, resource: str, obj: Object, fields: Object) -> None:
        current = self._informer(resource).get("", obj["metadata"]["name"])
        if current and any(dig(current, "status", name) != value for name, value in fields.items()):
            await write_status(self._client, resource, obj, lambda latest: status_in(latest) | fields)


def _constraint_status(obj: Object, read: Constraint | RuleError) -> Object:
    outcome = {"errors": [{"code": "", "message": str(read)}]} if isinstance(read, RuleError) else {"enforced": True}
    return {"byPod": [pod_status(obj, "constraintUID", *_OPERATIONS) | outcome]}


def status_in(obj: Object) -> Object:
    """The schema of a constraint lets it be anything."""
    return status if isinstance(status := obj.get("status"), dict) else {}

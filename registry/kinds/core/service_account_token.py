"""The `token` subresource of a ServiceAccount."""

import time

from ...auth.claims import reference
from ...auth.tokens import Tokens
from ...gocompat.text import quote
from ...gocompat.times import format_time
from ...meta import errors
from ...meta.field import Errors, Path, invalid
from ...meta.metadata import METADATA
from ...meta.objects import Object, Qualified, split_api_version
from ...rest.client import Client
from ...rest.handler import Handler, Scope
from ...rest.informer import InformerFactory
from ...rest.request import Reply, Request
from ...rest.strategy import set_defaults

_KIND = Qualified("authentication.k8s.io", "TokenRequest")
_NOT_YET_REFUSED = (
    "TokenRequestServiceAccountUIDValidation is not enabled. In the future, this will return a conflict error"
)
# Asked for by the volume that every pod gets. Old clients never reload that token, so it really lasts a year.
_PROJECTED_SECONDS, _YEAR = 3607, 365 * 24 * 3600


class TokenHandler(Handler):
    def __init__(self, scope: Scope, *, tokens: Tokens, client: Client, informer: InformerFactory) -> None:
        super().__init__(scope)
        self.keeps_sent_identity = self.features.since("1.34")
        self.tokens = tokens
        self.client = client
        self.informer = informer

    def default(self, obj: Object) -> None:
        set_defaults(obj["spec"], expirationSeconds=3600)

    async def create(self, request: Request, obj: Object) -> Reply:
        meta, spec, tokens = obj["metadata"], obj["spec"], self.tokens
        if meta.get("name", request.name) != request.name:
            fault = invalid(METADATA / "name", meta["name"], "must match the service account name if specified")
            raise errors.invalid(_KIND, request.name, [fault])
        account = await self.client.get("serviceaccounts", request.namespace, request.name)
        uid = account["metadata"]["uid"]
        if meta.get("uid", uid) != uid:
            why = f"the UID in the token request ({meta['uid']}) does not match the UID of the service account ({uid})"
            if self.features.on("TokenRequestServiceAccountUIDValidation"):
                raise errors.conflict(_KIND, request.name, why)
            request.warnings.append(f"{why} but {_NOT_YET_REFUSED}")
        meta |= {"name": request.name, "creationTimestamp": self.clock.timestamp()}
        if self.features.since("1.34"):
            meta.setdefault("uid", uid)
        audiences = spec["audiences"] = spec.get("audiences") or [tokens.issuer]
        errors.refuse_invalid(_KIND, "", _validate(spec))
        await self.admission.validate(request, obj, None)

        bound = await self._bind(request, spec["boundObjectRef"]) if spec.get("boundObjectRef") is not None else {}
        seconds, now = spec["expirationSeconds"], time.time()
        extended = "pod" in bound and seconds == _PROJECTED_SECONDS and set(audiences) == {tokens.issuer}
        if extended:
            bound["warnafter"] = int(now) + seconds
        token = await tokens.issue(account, audiences, _YEAR if extended else seconds, bound)
        return Reply(obj=obj | {"status": {"token": token, "expirationTimestamp": format_time(now + seconds)}})

    async def _bind(self, request: Request, wanted: Object) -> Object:
        """The references that the token will carry."""
        group, version = split_api_version(wanted.get("apiVersion", ""))
        kind, name = wanted.get("kind", ""), wanted.get("name", "")
        if group or kind not in ("Pod", "Secret", "Node"):
            raise errors.bad_request(f"cannot bind token to object of type {group}/{version}, Kind={kind}")
        if not name:
            raise errors.bad_request("Name parameter required.")
        obj = await self.client.get(f"{kind.lower()}s", request.namespace, name)
        if kind == "Pod" and obj["spec"].get("serviceAccountName") != request.name:
            raise errors.bad_request(
                f"cannot bind token for serviceaccount {quote(request.name)} "
                "to pod running with different serviceaccount name."
            )
        if wanted.get("uid") not in (None, obj["metadata"]["uid"]):
            why = (
                f"the UID in the bound object reference ({wanted['uid']}) does not match the UID in record. "
                "The object might have been deleted and then recreated"
            )
            raise errors.conflict(Qualified("", kind), name, why)
        bound = {kind.lower(): reference(obj)}
        if kind == "Pod" and (node_name := obj["spec"].get("nodeName")):
            node = self.informer("nodes").get("", node_name)
            bound["node"] = reference(node) if node else {"name": node_name}
        return bound


def _validate(spec: Object) -> Errors:
    seconds, path = spec["expirationSeconds"], Path("spec", "expirationSeconds")
    if seconds < 600:
        yield invalid(path, seconds, "may not specify a duration less than 10 minutes")
    if seconds > 2**32:
        yield invalid(path, seconds, "may not specify a duration larger than 2^32 seconds")

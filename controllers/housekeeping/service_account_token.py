"""Fills in the Secrets that ask for a service account's token, and deletes them with the account."""

import base64
from collections.abc import Hashable, Iterator

from ...registry.auth.tokens import Tokens
from ...registry.meta.objects import Object, annotations_of
from ...registry.rest.records import key_for
from ...storage.record import key_of
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller

TOKEN_TYPE = "kubernetes.io/service-account-token"
ACCOUNT_NAME, _UID = "kubernetes.io/service-account.name", "kubernetes.io/service-account.uid"


def by_account(secret: Object) -> Iterator[Hashable]:
    if secret.get("type") == TOKEN_TYPE:
        yield key_of(secret["metadata"]["namespace"], annotations_of(secret).get(ACCOUNT_NAME, ""))


class TokenController(Controller[str]):
    component = "tokens-controller"

    def __init__(self, context: ControllerContext, name: str, *, tokens: Tokens, authority_pem: str) -> None:
        self._tokens = tokens
        self._authority_pem = authority_pem
        super().__init__(context, name)

    def watch(self) -> None:
        self._deleted: dict[str, Object] = {}  # secrets that their accounts may still list
        self._secrets = self.observe("secrets", self._secret_changed)
        self._accounts = self.observe("serviceaccounts", self._account_changed)

    def _secret_changed(self, old: Object | None, new: Object | None) -> None:
        if (secret := new or old) and secret.get("type") == TOKEN_TYPE:
            if new is None:
                self._deleted[key_for(secret)] = secret
            self.enqueue(key_for(secret))

    def _account_changed(self, old: Object | None, new: Object | None) -> None:
        for secret in self._secrets.lookup(by_account, key_for(old)) if old else ():
            self.enqueue(key_for(secret))

    def _account_of(self, secret: Object) -> Object | None:
        annotations = annotations_of(secret)
        account = self._accounts.get(secret["metadata"]["namespace"], annotations.get(ACCOUNT_NAME, ""))
        return account if account and annotations.get(_UID, "") in ("", account["metadata"]["uid"]) else None

    async def sync(self, key: str) -> None:
        secret = self._secrets.objects.get(key)
        if secret is None and key in self._deleted:
            await self._unlist(self._deleted[key])
        elif secret and secret.get("type") == TOKEN_TYPE:
            account = self._account_of(secret)
            await (self._fill(secret, account) if account else self.delete("secrets", secret))
        self._deleted.pop(key, None)

    async def _fill(self, secret: Object, account: Object) -> None:
        meta, data = secret["metadata"], secret.get("data") or {}
        wanted = {"ca.crt": self._authority_pem}
        if not data.get("namespace"):
            wanted["namespace"] = meta["namespace"]
        if not data.get("token"):
            wanted["token"] = await self._tokens.issue_for_secret(account, meta["name"])
        filled = data | {name: base64.b64encode(text.encode()).decode() for name, text in wanted.items()}
        if filled != data:
            annotations = annotations_of(secret) | {_UID: account["metadata"]["uid"]}
            await self.client.update(
                "secrets", secret | {"metadata": meta | {"annotations": annotations}, "data": filled}
            )

    async def _unlist(self, secret: Object) -> None:
        if account := self._account_of(secret):
            listed = account.get("secrets", [])
            kept = [reference for reference in listed if reference.get("name") != secret["metadata"]["name"]]
            if kept != listed:
                await self.client.update("serviceaccounts", account | {"secrets": kept})

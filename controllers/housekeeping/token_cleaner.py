"""Notes when a Secret's token was last used. One that was generated is voided after an idle year, and later deleted."""

from collections.abc import Iterator
from datetime import UTC, datetime

from ...registry.auth.tokens import Tokens
from ...registry.gocompat.times import parse_time
from ...registry.meta.objects import Object, annotations_of, dig, labels_of
from ...registry.rest.records import key_for
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from .service_account_token import ACCOUNT_NAME, TOKEN_TYPE, by_account

_LAST_USED, _INVALID_SINCE = "kubernetes.io/legacy-token-last-used", "kubernetes.io/legacy-token-invalid-since"
_TRACKING = ("kube-system", "kube-apiserver-legacy-service-account-token-tracking")
_DAY = 86400
_YEAR = 365 * _DAY


class TokenCleaner(Controller[str]):
    component = "legacy-service-account-token-cleaner"

    def __init__(self, context: ControllerContext, name: str, *, tokens: Tokens) -> None:
        super().__init__(context, name)
        tokens.on_secret_use.append(self._note_use)

    def watch(self) -> None:
        self._uses: dict[str, str] = {}  # the days that have yet to be written
        self._secrets = self.observe("secrets", self._secret_changed)
        self._accounts = self.observe("serviceaccounts", self._account_changed)

    def _secret_changed(self, old: Object | None, new: Object | None) -> None:
        if new and new.get("type") == TOKEN_TYPE:
            self.enqueue(key_for(new))

    def _account_changed(self, old: Object | None, new: Object | None) -> None:
        for secret in self._secrets.lookup(by_account, key_for(new)) if new else ():
            self.enqueue(key_for(secret))

    def _note_use(self, key: str) -> None:
        if labels_of(self._secrets.objects[key]).get(_LAST_USED) != self._today():
            self._uses[key] = self._today()
            self.enqueue(key)

    def _today(self) -> str:
        return self.clock.timestamp()[:10]

    async def sync(self, key: str) -> None:
        secret, used = self._secrets.objects.get(key), self._uses.pop(key, None)
        if secret and used:
            await self._label(secret, _LAST_USED, used)
        elif secret and not is_leaving(secret) and self._is_generated(secret):
            await self._retire(secret)

    def _is_generated(self, secret: Object) -> bool:
        """Only those are listed by their accounts."""
        meta = secret["metadata"]
        account = self._accounts.get(meta["namespace"], annotations_of(secret).get(ACCOUNT_NAME, "")) or {}
        return any(listed.get("name") == meta["name"] for listed in account.get("secrets", ()))

    async def _retire(self, secret: Object) -> None:
        tracked = _end_of(dig(self.informer("configmaps").get(*_TRACKING), "data", "since"))
        used, voided = (_end_of(labels_of(secret).get(label)) for label in (_LAST_USED, _INVALID_SINCE))
        due = max(parse_time(secret["metadata"]["creationTimestamp"]), tracked, used, voided) + _YEAR
        pods = self.informer("pods").in_namespace(secret["metadata"]["namespace"])
        if self.clock.now() < due:
            self.enqueue_at(key_for(secret), due)
        elif any(secret["metadata"]["name"] in _secrets_in(pod["spec"]) for pod in pods):
            self.enqueue_after(key_for(secret), _DAY)
        elif voided:
            await self.delete("secrets", secret)
        else:
            await self._label(secret, _INVALID_SINCE, self._today())

    async def _label(self, secret: Object, label: str, day: str) -> None:
        meta = secret["metadata"]
        with unless_gone():
            await self.client.patch("secrets", meta["namespace"], meta["name"], {"metadata": {"labels": {label: day}}})


def _end_of(day: str | None) -> float:
    """0 for what is no date."""
    try:
        return datetime.strptime(day or "", "%Y-%m-%d").replace(tzinfo=UTC).timestamp() + _DAY
    except ValueError:
        return 0


def _secrets_in(part: object, field: str = "") -> Iterator[str]:
    """Each field of a pod's spec that names a Secret has that word in its own name, or in its parent's."""
    if isinstance(part, dict):
        for name, value in part.items():
            yield from _secrets_in(value, field if name == "name" else name)
    elif isinstance(part, list):
        for item in part:
            yield from _secrets_in(item, field)
    elif isinstance(part, str) and "secret" in field.lower():
        yield part

"""Bearer tokens: fixed ones, such as the administrator's, and those that the cluster signs for service accounts."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...storage.log import Log
from ..catalog.settings import Settings
from ..gocompat.text import plain, quote
from ..meta.clock import Clock
from ..meta.memo import remember
from ..meta.objects import Object
from ..meta.users import User
from .claims import (
    SECRET_ISSUER,
    InvalidToken,
    bound_claims,
    secret_claims,
    secret_key,
    user_of_bound_token,
    user_of_secret_token,
)

if TYPE_CHECKING:
    from .signing import SigningKey

__all__ = ["Bearer", "InvalidToken", "Tokens"]

_KEY_SETTING = "service_account_signing_key"
_REMEMBERED_TOKENS = 1024
_INVALID = "invalid bearer token"


class Bearer(NamedTuple):
    user: User
    audiences: list[str]


class Tokens:
    def __init__(self, settings: Settings, log: Log, clock: Clock) -> None:
        self._log = log
        self._clock = clock
        self._given_key = settings.service_account_signing_key
        self.issuer = settings.service_account_issuer
        # A lookup compares a token's text only once its keyed hash has matched, so timing tells nothing of it.
        self.fixed: Mapping[str, User] = {}
        self.on_secret_use: list[Callable[[str], None]] = []  # given the key of the Secret whose token has passed
        self._key: SigningKey | None = None
        self._making_key = asyncio.Lock()
        self._verified: dict[str, Object] = {}  # checking a signature costs more than most requests

    async def issue(self, account: Object, audiences: list[str], seconds: int, bound: Object) -> str:
        return (await self.key()).sign(bound_claims(self.issuer, account, audiences, seconds, bound))

    async def issue_for_secret(self, account: Object, secret_name: str) -> str:
        """A token that works for as long as that Secret holds it."""
        return (await self.key()).sign(secret_claims(account, secret_name))

    async def key(self) -> "SigningKey":
        async with self._making_key:
            while (key := self._existing_key()) is None:
                from .signing import new_key

                await self._log.save_settings({_KEY_SETTING: new_key()})
            return key

    def _existing_key(self) -> "SigningKey | None":
        pem = self._given_key or self._log.settings.get(_KEY_SETTING)
        if self._key is None and pem:
            from .signing import SigningKey

            self._key = SigningKey(pem)
        return self._key

    def review(self, token: str, audiences: Sequence[str] = ()) -> Bearer:
        """Whose token it is, for one of these audiences or else for the API server. Raises InvalidToken."""
        if (user := self.fixed.get(token)) and (not audiences or self.issuer in audiences):
            return Bearer(user, [self.issuer])
        claims = self._verified.get(token) or self._verify(token)
        held, wanted = claims.get("aud") or [self.issuer], audiences or [self.issuer]
        try:
            if not (shared := [audience for audience in held if audience in wanted]):
                held, wanted = (plain([quote(audience) for audience in listed]) for listed in (held, wanted))
                raise InvalidToken(f"token audiences {held} is invalid for the target audiences {wanted}")
            if claims["iss"] == SECRET_ISSUER:
                return Bearer(self._use_secret(claims, token), shared)
            return Bearer(user_of_bound_token(self._log, self._clock, claims), shared)
        except InvalidToken as error:
            raise InvalidToken(f"[{_INVALID}, {error}]") from None
        except (KeyError, TypeError, AttributeError):  # made by someone else who holds the signing key
            raise InvalidToken(f"[{_INVALID}, service account token claims could not be validated]") from None

    def _use_secret(self, claims: Object, token: str) -> User:
        user = user_of_secret_token(self._log, self._clock, claims, token)
        for listener in self.on_secret_use:
            listener(secret_key(claims))
        return user

    def _verify(self, token: str) -> Object:
        key = self._existing_key()
        claims = key.claims_of(token) if key else None
        if claims is None or claims.get("iss") not in (self.issuer, SECRET_ISSUER):
            raise InvalidToken(_INVALID)
        return remember(self._verified, token, claims, limit=_REMEMBERED_TOKENS)

"""What a service account token says, and whether that is still true of the cluster."""

import base64
import time
import uuid

import orjson

from ...storage.log import Log
from ...storage.record import key_of
from ..gocompat.times import parse_time
from ..meta.clock import Clock
from ..meta.objects import Object, labels_of
from ..meta.users import AUTHENTICATED, CREDENTIAL_ID, User, account_groups, account_user_name

SECRET_ISSUER = "kubernetes/serviceaccount"  # of the tokens that are kept in Secrets, and never expire
_LEEWAY = 60  # seconds that a token outlasts its expiry, or the start of its object's deletion
_PRIVATE = "kubernetes.io"
_LEGACY = "kubernetes.io/serviceaccount/"
_INVALID_SINCE = "kubernetes.io/legacy-token-invalid-since"
_INVALIDATED = "service account token has been invalidated"


class InvalidToken(Exception):
    """Its text says why, and never holds the token."""


def reference(obj: Object) -> Object:
    return {key: obj["metadata"][key] for key in ("name", "uid")}


def bound_claims(issuer: str, account: Object, audiences: list[str], seconds: int, bound: Object) -> Object:
    """`bound` has a reference for each of `pod`, `node` and `secret` that the token is tied to."""
    now, meta = int(time.time()), account["metadata"]
    return {
        "aud": audiences,
        "exp": now + seconds,
        "iat": now,
        "iss": issuer,
        "jti": str(uuid.uuid4()),
        _PRIVATE: {"namespace": meta["namespace"], **bound, "serviceaccount": reference(account)},
        "nbf": now,
        "sub": account_user_name(meta["namespace"], meta["name"]),
    }


def secret_claims(account: Object, secret_name: str) -> Object:
    meta = account["metadata"]
    return {
        "iss": SECRET_ISSUER,
        f"{_LEGACY}namespace": meta["namespace"],
        f"{_LEGACY}secret.name": secret_name,
        f"{_LEGACY}service-account.name": meta["name"],
        f"{_LEGACY}service-account.uid": meta["uid"],
        "sub": account_user_name(meta["namespace"], meta["name"]),
    }


def user_of_bound_token(log: Log, clock: Clock, claims: Object) -> User:
    if time.time() > claims["exp"] + _LEEWAY:
        raise InvalidToken("service account token has expired")
    private = claims[_PRIVATE]
    namespace, account = private["namespace"], private["serviceaccount"]
    _check_account(log, clock, namespace, account)
    # A pod's token names its node only for information.
    if kind := next((kind for kind in ("secret", "pod", "node") if kind in private), None):
        _check_bound(log, clock, kind, "" if kind == "node" else namespace, private[kind])
    extra = {CREDENTIAL_ID: [f"JTI={claims['jti']}"]} if "jti" in claims else {}
    for kind in ("node", "pod"):
        for field, value in private.get(kind, {}).items():
            extra[f"authentication.kubernetes.io/{kind}-{field}"] = [value]
    return _user(namespace, account, extra)


def secret_key(claims: Object) -> str:
    return "/".join(claims[_LEGACY + name] for name in ("namespace", "secret.name"))


def user_of_secret_token(log: Log, clock: Clock, claims: Object, token: str) -> User:
    namespace = claims[f"{_LEGACY}namespace"]
    account = {field: claims[f"{_LEGACY}service-account.{field}"] for field in ("name", "uid")}
    secret = _find(log, "secrets", namespace, claims[f"{_LEGACY}secret.name"])
    if secret is None or "deletionTimestamp" in secret["metadata"] or labels_of(secret).get(_INVALID_SINCE):
        raise InvalidToken("Token has been invalidated")
    if base64.b64decode(secret.get("data", {}).get("token") or "") != token.encode():
        raise InvalidToken("Token does not match server's copy")
    _check_account(log, clock, namespace, account)
    return _user(namespace, account, {})


def _user(namespace: str, account: Object, extra: dict[str, list[str]]) -> User:
    name = account_user_name(namespace, account["name"])
    return User(name, account["uid"], (*account_groups(namespace), AUTHENTICATED), extra)


def _check_account(log: Log, clock: Clock, namespace: str, claimed: Object) -> None:
    account = _find(log, "serviceaccounts", namespace, claimed["name"])
    if account is None:
        raise InvalidToken(f'serviceaccounts "{claimed["name"]}" not found')
    if (uid := account["metadata"]["uid"]) != claimed["uid"]:
        raise InvalidToken(f"service account UID ({uid}) does not match claim ({claimed['uid']})")
    if _long_deleted(clock, account):
        raise InvalidToken(f"service account {namespace}/{claimed['name']} has been deleted")


def _check_bound(log: Log, clock: Clock, kind: str, namespace: str, claimed: Object) -> None:
    obj = _find(log, f"{kind}s", namespace, claimed["name"])
    if obj is None or _long_deleted(clock, obj):
        raise InvalidToken(_INVALIDATED)
    if (uid := obj["metadata"]["uid"]) != claimed["uid"]:
        raise InvalidToken(f"{kind} UID ({uid}) does not match service account {kind} ref claim ({claimed['uid']})")


def _long_deleted(clock: Clock, obj: Object) -> bool:
    since = obj["metadata"].get("deletionTimestamp")
    return bool(since) and parse_time(since) < clock.now() - _LEEWAY


def _find(log: Log, resource: str, namespace: str, name: str) -> Object | None:
    record = log.get(resource, key_of(namespace, name))
    return orjson.loads(record.data) if record else None

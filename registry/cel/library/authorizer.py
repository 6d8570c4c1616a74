"""`authorizer.group('apps').resource('deployments').check('get').allowed()`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from ...meta import names
from ...meta.users import Access, Decision, User, account_groups, account_user_name
from ..errors import EvalError
from ..functions import Overload, declare
from ..meter import tenth

_CHECK_COST = 350_000


@dataclass(frozen=True)
class _Question:
    """What has been said so far about the access to check. Each subclass is a stage of that."""

    decide: Callable[[Access], Decision]
    access: Access


class Authorizer(_Question):
    kind = "kubernetes.authorization.Authorizer"


class _PathCheck(_Question):
    kind = "kubernetes.authorization.PathCheck"


class _GroupCheck(_Question):
    kind = "kubernetes.authorization.GroupCheck"


class ResourceCheck(_Question):
    kind = "kubernetes.authorization.ResourceCheck"


@dataclass(frozen=True)
class _Answer:
    kind = "kubernetes.authorization.Decision"
    decision: Decision


_Stage = type[Authorizer | _PathCheck | _GroupCheck | ResourceCheck]


def _narrowing(before: _Stage, part: str, after: _Stage) -> Overload:
    def run(question: _Question, value: str) -> _Question:
        if part in ("path", "resource") and not value.strip():
            raise EvalError(f"{part} must not be empty")
        return after(question.decide, replace(question.access, **{part: value}))  # type: ignore[arg-type]

    return declare(f"{before.kind} .{part}(string) -> {after.kind}", run)


def _as_account(question: _Question, namespace: str, name: str) -> Authorizer:
    if names.dns_subdomain(name):
        raise EvalError("Invalid service account name")
    if names.dns_label(namespace):
        raise EvalError("Invalid service account namespace")
    return Authorizer(
        question.decide, Access(User(account_user_name(namespace, name), "", account_groups(namespace)), "")
    )


def _check(question: _Question, verb: str) -> _Answer:
    return _Answer(question.decide(replace(question.access, verb=verb)))


def _selecting(name: str) -> Overload:
    """RBAC takes no notice of selectors."""
    signature = f"{ResourceCheck.kind} .{name}(string) -> {ResourceCheck.kind}"
    return declare(signature, lambda check, _: check, cost=lambda _, size: 10 + tenth(size) + 50 * math.ceil(size / 2))


OVERLOADS = [
    _narrowing(Authorizer, "path", _PathCheck),
    _narrowing(Authorizer, "group", _GroupCheck),
    _narrowing(_GroupCheck, "resource", ResourceCheck),
    *(_narrowing(ResourceCheck, part, ResourceCheck) for part in ("subresource", "namespace", "name")),
    *map(_selecting, ("fieldSelector", "labelSelector")),
    declare(f"{Authorizer.kind} .serviceAccount(string, string) -> {Authorizer.kind}", _as_account),
    *(
        declare(f"{kind} .check(string) -> {_Answer.kind}", _check, cost=lambda *_: _CHECK_COST)
        for kind in (_PathCheck.kind, ResourceCheck.kind)
    ),
    declare(f"{_Answer.kind} .allowed() -> bool", lambda answer: answer.decision.allowed),
    declare(f"{_Answer.kind} .reason() -> string", lambda answer: answer.decision.reason),
    # Only an authorizer that calls out can fail.
    declare(f"{_Answer.kind} .errored() -> bool", lambda answer: False),
    declare(f"{_Answer.kind} .error() -> string", lambda answer: ""),
]

"""A container's own restart policy, and the rules that come before it."""

from collections.abc import Sized
from functools import partial

from ...helpers.declared_features import RESTART_ALL, RESTART_ALL_ACTION
from ...meta.field import Errors, Path, forbidden, required, too_long, too_many
from ...meta.objects import Object
from ...meta.rules import each, one_of
from ...versions.features import Features
from .fields import forbid

_POLICY, _RULES = "restartPolicy", "restartPolicyRules"
_MAX_RULES, _MAX_EXIT_CODES = 20, 255
_NEEDS_POLICY = "must specify restartPolicy when restart rules are used"


def validate_restarts(container: Object, path: Path, features: Features) -> Errors:
    if not features.since("1.34"):  # later versions drop what they do not allow
        yield from forbid(container, path, [_POLICY], "may not be set for non-init containers")
        return
    rules = container.get(_RULES, ())
    if rules and _POLICY not in container:
        yield required(path / _POLICY, _NEEDS_POLICY)
    yield from one_of(container.get(_POLICY), path / _POLICY, ("Always", "Never", "OnFailure"))
    yield from _at_most(rules, path / _RULES, _MAX_RULES, features)
    yield from each(rules, path / _RULES, partial(_validate_rule, features=features))


def validate_init_restarts(container: Object, path: Path, features: Features) -> Errors:
    policy, rules = container.get(_POLICY), container.get(_RULES)
    if policy is None:
        if rules and features.since("1.35"):
            yield required(path / _POLICY, _NEEDS_POLICY)
    elif not features.since("1.34"):
        yield from one_of(policy, path / _POLICY, ["Always"])
    elif policy != "Always" or features.on(RESTART_ALL):
        yield from validate_restarts(container, path, features)
    elif rules:
        yield forbidden(path / _RULES, f"{_RULES} are not allowed for init containers with restart policy Always")


def _validate_rule(rule: Object, path: Path, features: Features) -> Errors:
    actions = ("Restart", RESTART_ALL_ACTION) if features.on(RESTART_ALL) else ("Restart",)
    yield from one_of(rule.get("action", ""), path / "action", actions)
    codes, path = rule.get("exitCodes"), path / "exitCodes"
    if codes is None:
        yield required(path, "must be specified")
        return
    yield from one_of(codes.get("operator", ""), path / "operator", ("In", "NotIn"))
    yield from _at_most(codes.get("values", ()), path / "values", _MAX_EXIT_CODES, features)


def _at_most(items: Sized, path: Path, limit: int, features: Features) -> Errors:
    if len(items) > limit:
        yield too_many(path, len(items), limit) if features.since("1.36") else too_long(path, limit)

"""ValidatingWebhookConfiguration."""

from typing import Any

from ...admission.webhooks.client_config import REVIEW_VERSIONS, validate_client_config, validate_review_versions
from ...meta.field import Errors, Path, duplicate, invalid, required
from ...meta.objects import Object
from ...meta.rules import each, fully_qualified_name, one_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import set_defaults
from ...versions.features import Features
from .base import ConfigurationStrategy
from .matching import FAILURE_POLICIES, MATCH_POLICIES, default_matching, validate_rule, validate_selectors

_SIDE_EFFECTS = ("None", "NoneOnDryRun")


class WebhookConfigurationStrategy(ConfigurationStrategy):
    generation_follows = ("webhooks",)
    tells_empty_from_absent = True
    columns = (NAME, Column("Webhooks", "integer"), AGE)
    hook_defaults: Object = {"failurePolicy": "Fail", "timeoutSeconds": 10}

    def default(self, obj: Object) -> None:
        for hook in obj.get("webhooks") or ():
            set_defaults(hook, **self.hook_defaults)
            default_matching(hook)
            if (service := hook["clientConfig"].get("service")) is not None:
                set_defaults(service, port=443)

    def changes_generation(self, obj: Object, old: Object) -> bool:
        """So `rules: []` moves it each time that it is sent."""
        return obj.get("webhooks") != old.get("webhooks")

    def validate(self, obj: Object) -> Errors:
        seen = set()
        for index, hook in enumerate(obj.get("webhooks") or ()):
            path = Path("webhooks")[index]
            yield from _validate_hook(hook, path, self.features)
            yield from _validate_review_versions(hook.get("admissionReviewVersions"), path / "admissionReviewVersions")
            if hook["name"] and hook["name"] in seen:
                yield duplicate(path / "name", hook["name"])
            seen.add(hook["name"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], len(obj.get("webhooks", ())), age(obj, now)]


def _validate_hook(hook: Object, path: Path, features: Features) -> Errors:
    yield from fully_qualified_name(hook["name"], path / "name")
    yield from each(hook.get("rules"), path / "rules", validate_rule)
    yield from one_of(hook["failurePolicy"], path / "failurePolicy", FAILURE_POLICIES)
    yield from one_of(hook["matchPolicy"], path / "matchPolicy", MATCH_POLICIES)
    if hook.get("sideEffects") is None:
        yield required(path / "sideEffects", f"must specify one of {', '.join(_SIDE_EFFECTS)}")
    yield from one_of(hook.get("sideEffects"), path / "sideEffects", _SIDE_EFFECTS)
    if not 1 <= (timeout := hook["timeoutSeconds"]) <= 30:
        yield invalid(path / "timeoutSeconds", timeout, "the timeout value must be between 1 and 30 seconds")
    yield from validate_selectors(hook, path)
    yield from one_of(hook.get("reinvocationPolicy"), path / "reinvocationPolicy", ("IfNeeded", "Never"))
    yield from validate_client_config(hook["clientConfig"], path / "clientConfig")
    if conditions := hook.get("matchConditions"):
        from .expressions import validate_match_conditions

        yield from validate_match_conditions(conditions, path / "matchConditions", features)


def _validate_review_versions(versions: list[str] | None, path: Path) -> Errors:
    if versions:
        yield from validate_review_versions(versions, path)
    else:
        yield required(path, f"must specify one of {', '.join(REVIEW_VERSIONS)}")


ENDPOINTS = {"": WebhookConfigurationStrategy}

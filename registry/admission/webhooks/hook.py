"""One webhook: whether a request is for it, and asking it."""

import uuid
from collections.abc import Collection
from typing import NamedTuple

from ...catalog.resource import Endpoint
from ...egress.dialer import SKIPPED, Dialer, DialError
from ...egress.webhook import post
from ...gocompat.text import dump_json, quote
from ...meta import errors
from ...meta.objects import Object
from ..dynamic.lookups import Lookups
from ..dynamic.matching import Criteria
from ..dynamic.review import describe
from ..plugin import Attributes
from .answer import BadAnswer, Response, read_answer
from .client_config import REVIEW_VERSIONS

_GATEKEEPER = ("mutation.gatekeeper.sh", "validation.gatekeeper.sh", "check-ignore-label.gatekeeper.sh")


class Question(NamedTuple):
    endpoint: Endpoint  # in the version that the webhook asked for
    review: Object


class Hook:
    def __init__(self, configuration: Object, settings: Object, lookups: Lookups, dialer: Dialer) -> None:
        self._lookups = lookups
        self._dialer = dialer
        self.settings = settings
        self.name: str = settings["name"]
        self.key = (configuration["metadata"]["name"], self.name)
        self._is_mutating = configuration["kind"] == "MutatingWebhookConfiguration"
        self._fails_open = settings["failurePolicy"] == "Ignore"
        self._criteria = Criteria(settings, settings.get("rules") or ())

    async def question_for(self, attributes: Attributes) -> Question | None:
        endpoint = self._criteria.match(attributes, self._lookups)
        if endpoint is None:
            return None
        review = await describe(attributes, endpoint)
        if "matchConditions" in self.settings and not self._conditions_hold(attributes, review):
            return None
        return Question(endpoint, review)

    def _conditions_hold(self, attributes: Attributes, review: Object) -> bool:
        from ..dynamic.conditions import ExpressionFailed, conditions_hold, inputs_of
        from ..dynamic.environment import Environment

        try:
            return conditions_hold(
                self.settings["matchConditions"],
                Environment(),
                inputs_of(attributes, review, self._lookups.authorizer.decide),
            )
        except ExpressionFailed as error:
            if self._fails_open:
                return False
            raise errors.forbidden(
                attributes.request.endpoint.resource.qualified, attributes.name, str(error)
            ) from None

    async def ask(self, attributes: Attributes, question: Question) -> list[Object]:
        """The operations of its patch, if it allows the request. Raises ApiError."""
        if why := self._dialer.reason_to_skip(f"webhook {quote(self.name)}", self.settings["clientConfig"]):
            attributes.request.warnings.append(f"{SKIPPED} {quote(self.name)}: {why}")
            return []
        try:
            response = await self._exchange(question)
            attributes.request.warnings += filter(None, response.warnings or ())
            if not response.allowed:
                raise response.denial(self.name)
            return response.operations() if self._is_mutating else []
        except DialError as error:
            why = f"failed to call webhook: {error}"
        except BadAnswer as error:
            why = str(error)
        if self._fails_open:
            return []
        raise errors.internal_error(f"failed calling webhook {quote(self.name)}: {why}")

    async def _exchange(self, question: Question) -> Response:
        settings, uid = self.settings, str(uuid.uuid4())
        version = next(version for version in settings["admissionReviewVersions"] if version in REVIEW_VERSIONS)
        request = {"uid": uid, **question.review}
        body = dump_json({"kind": "AdmissionReview", "apiVersion": f"admission.k8s.io/{version}", "request": request})
        answer = await post(self._dialer, settings["clientConfig"], body, settings["timeoutSeconds"])
        return read_answer(answer, version, uid, may_patch=self._is_mutating)


def hooks_of(configurations: Collection[Object], lookups: Lookups, dialer: Dialer) -> list[Hook]:
    """In the order that they are called."""
    by_name = sorted(configurations, key=lambda configuration: configuration["metadata"]["name"])
    return [
        Hook(configuration, settings, lookups, dialer)
        for configuration in by_name
        for settings in configuration.get("webhooks", ())
        if not _is_built_in(settings, dialer)
    ]


def _is_built_in(settings: Object, dialer: Dialer) -> bool:
    """kubesim does the work of Gatekeeper's own webhooks, unless their Service is mapped to a real Gatekeeper."""
    service = settings["clientConfig"].get("service")
    return settings["name"] in _GATEKEEPER and bool(service) and not dialer.is_mapped(service)

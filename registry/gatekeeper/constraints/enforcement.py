"""What Gatekeeper's validating webhook does with a request."""

from collections import deque

from ...admission.dynamic.review import describe
from ...admission.plugin import CREATE, UPDATE, Attributes
from ...catalog.catalog import Catalog
from ...meta.objects import Object
from ...rest.informer import InformerFactory
from ..config import excludes
from ..errors import NoEngine, RuleError, denial, denying
from ..kinds import CONSTRAINTS, TEMPLATE
from ..model import MAX_NAME
from ..mutable import opts_out
from .actions import WEBHOOK
from .constraint import Constraint, Policy
from .controller import Controller
from .publisher import GATEKEEPER
from .review import Review, Violation
from .template import Template

_CONFIGURATIONS = "validatingwebhookconfigurations.admissionregistration.k8s.io"


class Enforcement:
    def __init__(self, controller: Controller, *, informer: InformerFactory, catalog: Catalog) -> None:
        self._controller = controller
        self._informer = informer
        self._catalog = catalog
        self._just_compiled: deque[Policy] = deque(maxlen=1)  # held, so that the library need not compile it again

    async def admit(self, attributes: Attributes) -> None:
        request = attributes.request
        if request.user.name == GATEKEEPER.name:
            return
        if request.endpoint.resource.storage == TEMPLATE.storage:
            publish = self._controller.publisher.publish
            # Before a delete, so that the definition is known to be this template's; after any write, to serve it.
            await (self._check_template(attributes) if attributes.obj else publish())
            request.sequels += (publish,)
        elif request.endpoint.resource.group == CONSTRAINTS and attributes.obj:
            await self._check_constraint(attributes.obj)
        if self._is_enabled(attributes.operation) and not self._is_exempt(attributes):
            violations = await self._review(attributes)
            request.warnings += _lines(violations, "warn")
            if denials := _lines(violations, "deny"):
                raise denial("validation", 403, "\n".join(denials))

    async def _check_template(self, attributes: Attributes) -> None:
        """Gatekeeper tells of a policy that does not compile only in the status. A warning is harder to miss."""
        if (length := len(attributes.name)) > MAX_NAME:
            why = f"resource cannot have metadata.name larger than {MAX_NAME} char; length: {length}"
            raise denial("validation", 500, why)
        with denying("validation", 422):
            template = Template(attributes.new, self._catalog)
        try:
            self._just_compiled.append(await template.compile(self._controller.languages))
        except NoEngine as error:
            raise denial("validation", 422, error) from error
        except RuleError as error:
            attributes.request.warnings.append(f"this template does not compile: {' '.join(str(error).split())}")

    async def _check_constraint(self, obj: Object) -> None:
        working = (entry.working for entry in await self._controller.library.entries() if entry.working)
        for template, policy in working:
            if template.kind == obj["kind"]:
                with denying("validation", 422):
                    constraint = Constraint(obj, template, policy)
                with denying("validation", 500):
                    constraint.actions.check()

    def _is_enabled(self, operation: str) -> bool:
        """Deletes and connects are reviewed only if Gatekeeper's own webhook is configured for them."""
        return operation in (CREATE, UPDATE) or any(
            {operation, "*"}.intersection(rule["operations"])
            for configuration in self._informer(_CONFIGURATIONS).all()
            for webhook in configuration.get("webhooks", ())
            if webhook["name"] == WEBHOOK
            for rule in webhook.get("rules", ())
        )

    def _is_exempt(self, attributes: Attributes) -> bool:
        is_namespace = attributes.request.endpoint.resource.storage == "namespaces"
        namespace = attributes.obj or attributes.old if is_namespace else self._namespace(attributes)
        return opts_out(namespace) or excludes(self._informer, "webhook", attributes.namespace)

    def _namespace(self, attributes: Attributes) -> Object | None:
        request = attributes.request
        return self._informer("namespaces").get("", request.namespace) if request.endpoint.resource.namespaced else None

    async def _review(self, attributes: Attributes) -> list[Violation]:
        in_force = await self._controller.library.in_force()
        constraints = [constraint for constraint in in_force if constraint.template.reviews(attributes.operation)]
        request = await describe(attributes, attributes.request.endpoint)
        if not attributes.request.endpoint.resource.namespaced:
            request.pop("namespace", None)
        with denying("validation", 500):
            judge = self._controller.judge(WEBHOOK, constraints)
            return await judge.review(Review.of_request(request, self._namespace(attributes)))


def _lines(violations: list[Violation], action: str) -> list[str]:
    return [f"[{each.constraint}] {each.message}" for each in violations if action in each.actions]

"""The two plugins that call webhooks."""

from ..dynamic.plugin import ConfiguredPlugin
from ..plugin import Attributes


class MutatingAdmissionWebhook(ConfiguredPlugin):
    configured_by = "mutatingwebhookconfigurations"

    async def mutate(self, attributes: Attributes) -> None:
        if self.configurations.objects:
            from .hook import hooks_of
            from .mutating import call_in_turn

            await call_in_turn(self.configurations.derived(hooks_of), attributes)


class ValidatingAdmissionWebhook(ConfiguredPlugin):
    configured_by = "validatingwebhookconfigurations"

    async def validate(self, attributes: Attributes) -> None:
        if self.configurations.objects:
            from .hook import hooks_of
            from .validating import call_together

            await call_together(self.configurations.derived(hooks_of), attributes)

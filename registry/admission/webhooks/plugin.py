"""The two plugins that call webhooks."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from ...meta.objects import Object
from ..dynamic.plugin import ConfiguredPlugin
from ..plugin import Attributes

if TYPE_CHECKING:
    from .hook import Hook


class _WebhookPlugin(ConfiguredPlugin):
    def _hooks_of(self, configurations: Collection[Object]) -> "list[Hook]":
        from .hook import hooks_of

        return hooks_of(configurations, self.lookups, self.dialer)


class MutatingAdmissionWebhook(_WebhookPlugin):
    configured_by = "mutatingwebhookconfigurations"

    async def mutate(self, attributes: Attributes) -> None:
        from .mutating import call_in_turn

        await call_in_turn(self.configurations.derived(self._hooks_of), attributes)


class ValidatingAdmissionWebhook(_WebhookPlugin):
    configured_by = "validatingwebhookconfigurations"

    async def validate(self, attributes: Attributes) -> None:
        from .validating import call_together

        await call_together(self.configurations.derived(self._hooks_of), attributes)

"""MutatingWebhookConfiguration."""

from .validating_webhook_configuration import WebhookConfigurationStrategy


class MutatingConfigurationStrategy(WebhookConfigurationStrategy):
    hook_defaults = WebhookConfigurationStrategy.hook_defaults | {"reinvocationPolicy": "Never"}


ENDPOINTS = {"": MutatingConfigurationStrategy}

import pytest

from support.webhook_server import WebhookServer


@pytest.fixture
def server():
    with WebhookServer() as running:
        yield running

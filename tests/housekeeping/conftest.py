import pytest


@pytest.fixture(autouse=True)
def no_controller_fails(caplog):
    """A controller that raises is only retried, so nothing else would show it."""
    yield
    assert [record.getMessage() for record in caplog.get_records("call") if record.name == "kubesim"] == []

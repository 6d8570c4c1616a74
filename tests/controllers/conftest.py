import pytest


@pytest.fixture(autouse=True)
def no_controller_fails(caplog):
    """A controller that raises is only logged and tried again, which a test could otherwise overlook."""
    yield
    assert not [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"]

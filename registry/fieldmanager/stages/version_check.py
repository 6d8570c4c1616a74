"""An apply must be for this endpoint's kind and version."""

from ...meta.errors import bad_request
from ..versions import describe_type
from ..write import Outcome, Proceed, Write


def check_version(write: Write, proceed: Proceed) -> Outcome:
    codec, sent = write.versions.codec, write.sent
    if sent.get("apiVersion") != codec.api_version or sent.get("kind") != codec.kind:
        raise bad_request(f"invalid object type: {describe_type(sent)}")
    return proceed(write)

"""Refusals. Each one is a Status with the real server's code, reason and words."""

from collections.abc import Iterable
from typing import Any

from ..gocompat.text import aggregate, quote
from .field import FieldError
from .objects import Object, Qualified

MODIFIED = "the object has been modified; please apply your changes to the latest version and try again"


class ApiError(Exception):
    """A request that the API server refused. `status` is the whole Status object."""

    def __init__(self, code: int, reason: str, message: str, details: Object | None = None) -> None:
        super().__init__(code, reason, message, details)
        self.code = code
        self.reason = reason
        self.message = message
        self.details = details

    def __str__(self) -> str:
        return self.message

    @property
    def status(self) -> Object:
        status: Object = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure"}
        status |= {key: value for key, value in (("message", self.message), ("reason", self.reason)) if value}
        if self.details is not None:
            status["details"] = self.details
        return status | {"code": self.code}


def details_of(subject: Qualified, name: str, **more: Any) -> Object:
    details = {"name": name, "group": subject.group, "kind": subject.name, **more}
    return {key: value for key, value in details.items() if value}


def bad_request(message: str) -> ApiError:
    return ApiError(400, "BadRequest", message)


def unauthorized(message: str = "Unauthorized") -> ApiError:
    return ApiError(401, "Unauthorized", message)


def forbidden(resource: Qualified, name: str, why: str, causes: list[Object] | None = None) -> ApiError:
    subject = f"{resource} {quote(name)} is " if name else f"{resource} is "
    message = f"{subject if str(resource) else ''}forbidden: {why}"
    return ApiError(403, "Forbidden", message, details_of(resource, name, causes=causes))


def not_found(resource: Qualified, name: str) -> ApiError:
    return ApiError(404, "NotFound", f"{resource} {quote(name)} not found", details_of(resource, name))


def no_such_path() -> ApiError:
    return ApiError(404, "NotFound", "the server could not find the requested resource", {})


def method_not_allowed() -> ApiError:
    return ApiError(405, "MethodNotAllowed", "the server does not allow this method on the requested resource", {})


def method_not_supported(resource: Qualified, action: str) -> ApiError:
    message = f"{action} is not supported on resources of kind {quote(str(resource))}"
    return ApiError(405, "MethodNotAllowed", message, details_of(resource, ""))


def already_exists(resource: Qualified, name: str, prefix: str = "") -> ApiError:
    message = f"{prefix}{resource} {quote(name)} already exists"
    return ApiError(409, "AlreadyExists", message, details_of(resource, name))


def conflict(resource: Qualified, name: str, why: str = MODIFIED) -> ApiError:
    message = f"Operation cannot be fulfilled on {resource} {quote(name)}: {why}"
    return ApiError(409, "Conflict", message, details_of(resource, name))


def expired(message: str) -> ApiError:
    return ApiError(410, "Expired", message)


def too_large(message: str) -> ApiError:
    return ApiError(413, "RequestEntityTooLarge", f"Request entity too large: {message}")


def unsupported_media_type(accepted: Iterable[str]) -> ApiError:
    message = f"the body of the request was in an unknown format - accepted media types include: {', '.join(accepted)}"
    return ApiError(415, "UnsupportedMediaType", message)


def invalid(kind: Qualified, name: str, errors: list[FieldError]) -> ApiError:
    causes = [{"reason": error.reason, "message": error.message, "field": str(error.path)} for error in errors]
    message = f"{kind} {quote(name)} is invalid: {aggregate(map(str, errors))}"
    return ApiError(422, "Invalid", message, details_of(kind, name, causes=causes))


def refuse_invalid(kind: Qualified, name: str, errors: Iterable[FieldError]) -> None:
    """Raise one Invalid for everything that a validator yields, if it yields anything."""
    if found := list(errors):
        raise invalid(kind, name, found)


def internal_error(why: str) -> ApiError:
    return ApiError(500, "InternalError", f"Internal error occurred: {why}", {"causes": [{"message": why}]})


def unclassified(message: str) -> ApiError:
    """What the real server answers for an error that is no Status: a 500 without a reason."""
    return ApiError(500, "", message)


def not_implemented(message: str) -> ApiError:
    return ApiError(501, "NotImplemented", message)


def timeout(message: str, **details: Any) -> ApiError:
    return ApiError(504, "Timeout", f"Timeout: {message}", details)

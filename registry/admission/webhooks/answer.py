"""What a webhook says in return."""

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...gocompat.text import quote
from ...meta.errors import ApiError
from ...meta.objects import Object, split_api_version
from ...schema.errors import DecodeError
from ...schema.json_text import parse_json

_EXPECTED = "admission.k8s.io/v1, Kind=AdmissionReview"


class BadAnswer(Exception):
    """It counts as a failed call."""


class _Message(BaseModel):
    model_config = ConfigDict(strict=True, val_json_bytes="base64")


class _Status(_Message):
    code: int | None = Field(None, lt=1000)
    reason: str | None = None
    message: str | None = None
    details: Object | None = None


class Response(_Message):
    uid: str | None = None
    allowed: bool | None = None
    status: _Status | None = None
    patch: bytes | None = None
    patch_type: str | None = Field(None, alias="patchType")
    warnings: list[str | None] | None = None

    def denial(self, webhook: str) -> ApiError:
        status = self.status or _Status(code=None)
        why = status.message or status.reason
        message = f"admission webhook {quote(webhook)} denied the request" + (
            f": {why}" if why else " without explanation"
        )
        return ApiError(max(status.code or 0, 400), status.reason or "", message, status.details)

    def operations(self) -> list[Object]:
        try:
            operations = parse_json(self.patch) if self.patch else None
            if not isinstance(operations, list | None) or not all(isinstance(step, dict) for step in operations or ()):
                raise DecodeError("a JSON patch is a list of objects")
        except DecodeError as error:
            raise BadAnswer(f"received undecodable patch in webhook response: {error}") from None
        if operations and self.patch_type not in (None, "JSONPatch"):
            raise BadAnswer(f"unsupported patch type {quote(self.patch_type or '')}")
        return operations or []


class _Review(_Message):
    api_version: str | None = Field(None, alias="apiVersion")
    kind: str | None = None
    response: Response | None = None


def read_answer(body: bytes, version: str, uid: str, *, may_patch: bool) -> Response:
    """Version v1beta1 checks next to nothing."""
    try:
        review = _Review.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the body"
        raise BadAnswer(f"failed to call webhook: {where} is not as in an AdmissionReview: {first['msg']}") from None
    if review.response is None:
        raise BadAnswer("received invalid webhook response: webhook response was absent")
    if version == "v1" and (
        fault := _envelope_fault(review, review.response, uid) or _patch_fault(review.response, may_patch)
    ):
        raise BadAnswer(f"received invalid webhook response: {fault}")
    return review.response


def _envelope_fault(review: _Review, response: Response, uid: str) -> str:
    if response.uid != uid:
        return f"expected response.uid={quote(uid)}, got {quote(response.uid or '')}"
    group, version = split_api_version(review.api_version or "")
    kind = f"{group}/{version}, Kind={review.kind or ''}"
    return "" if kind == _EXPECTED else f"expected webhook response of {_EXPECTED}, got {kind}"


def _patch_fault(response: Response, may_patch: bool) -> str:
    has_patch, has_type = bool(response.patch), response.patch_type is not None
    if not may_patch and (has_patch or has_type):
        return f"validating webhook may not return response.{'patch' if has_patch else 'patchType'}"
    if has_patch != has_type:
        present, absent = ("patch", "patchType") if has_patch else ("patchType", "patch")
        return f"webhook returned response.{present} but not response.{absent}"
    return 'webhook returned invalid response.patchType of ""' if response.patch_type == "" else ""

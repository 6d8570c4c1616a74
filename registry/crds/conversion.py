"""Conversion by webhook: one ConversionReview for a batch of objects, and the checks on its answer."""

import uuid
from typing import Any

from ..egress.dialer import Dialer, DialError
from ..egress.webhook import post
from ..fieldmanager.versions import describe_type
from ..gocompat.text import aggregate, dump_json, plain, quote
from ..gocompat.values import go_type
from ..meta import errors
from ..meta.field import Path
from ..meta.metadata import METADATA, validate_annotations, validate_labels
from ..meta.objects import Object, dig
from ..schema.errors import DecodeError
from ..schema.json_text import parse_json
from .definition import REVIEW_VERSIONS

_TIMEOUT_SECONDS = 30


class _Fault(Exception):
    """What is wrong with the answer, as the end of a sentence about the webhook."""


async def convert_by_webhook(
    dialer: Dialer, webhook: Object, objects: list[Object], api_version: str, *, as_stored: bool
) -> list[Object]:
    """Storage keeps an object's resourceVersion beside it, so one on its way in or out is sent without."""
    sent = [_unversioned(obj) for obj in objects] if as_stored else objects
    version = next(version for version in webhook["conversionReviewVersions"] if version in REVIEW_VERSIONS)
    request = {"uid": str(uuid.uuid4()), "desiredAPIVersion": api_version, "objects": sent}
    review = {"kind": "ConversionReview", "apiVersion": f"apiextensions.k8s.io/{version}", "request": request}
    try:
        try:
            answer = parse_json(await post(dialer, webhook["clientConfig"], dump_json(review), _TIMEOUT_SECONDS))
        except (DialError, DecodeError) as error:
            raise _Fault(f"failed: {error}") from error
        converted = _converted_objects(answer, review)
        if len(converted) != len(objects):
            raise _Fault(f"returned {len(converted)} objects, expected {len(objects)}")
        return [_accept(*pair, api_version, index) for index, pair in enumerate(zip(objects, converted, strict=True))]
    except _Fault as fault:
        raise errors.unclassified(f"conversion webhook for {describe_type(objects[0])} {fault}") from fault


def _unversioned(obj: Object) -> Object:
    return obj | {"metadata": {key: value for key, value in obj["metadata"].items() if key != "resourceVersion"}}


def _converted_objects(answer: Any, review: Object) -> list[Any]:
    if type(answer) is not dict:
        raise _Fault("failed: the answer is not a JSON object")
    is_v1, response = review["apiVersion"].endswith("/v1"), dig(answer, "response")
    if is_v1 and describe_type(answer) != describe_type(review):
        raise _Fault(f"failed: expected webhook response of {describe_type(review)}, got {describe_type(answer)}")
    if type(response) is not dict:
        raise _Fault("failed: no response provided")
    if is_v1 and response.get("uid") != (uid := review["request"]["uid"]):
        raise _Fault(f"failed: expected response.uid={quote(uid)}, got {quote(plain(response.get('uid') or ''))}")
    if (status := dig(response, "result", "status") or "") != "Success":
        why = dig(response, "result", "message") or f"response.result.status was '{status}', not 'Success'"
        raise _Fault(f"failed: {why}")
    converted = response.get("convertedObjects")
    return converted if type(converted) is list else []


def _accept(original: Object, converted: Any, api_version: str, index: int) -> Object:
    """Of the metadata, a webhook may change only labels and annotations."""
    for key, label, wanted in (("apiVersion", "groupVersion", api_version), ("kind", "kind", original["kind"])):
        if (found := dig(converted, key) or "") != wanted:
            why = f"invalid {label} (expected {wanted}, received {found})"
            raise _Fault(f"returned invalid object at index {index}: {why}")
    meta = dict(original["metadata"])
    for key, label in (("name", "name"), ("namespace", "namespace"), ("uid", "UID")):
        if (found := dig(converted, "metadata", key) or "") != meta.get(key, ""):
            raise _Fault(f"returned invalid object: must have the same {label}: {meta.get(key, '')} != {found}")
    for key in ("labels", "annotations"):
        pairs = dig(converted, "metadata", key)
        if pairs is not None and pairs != meta.get(key) and (why := _fault_in(key, pairs)):
            raise _Fault(f"returned invalid metadata: {why}")
        meta[key] = pairs
    return {**converted, "metadata": meta}


def _fault_in(key: str, pairs: Any) -> str:
    if type(pairs) is not dict:
        return f"invalid metadata.{key} of type {go_type(pairs)} in converted object"
    for name, value in pairs.items():
        if type(value) is not str:
            return f"metadata.{key}[{name}] must be a string, but is {go_type(value)} in converted object"
    if key == "labels":
        faults = validate_labels(pairs, METADATA / key)
    else:
        faults = list(validate_annotations(pairs, Path("metadata", "annotation")))
    return aggregate(map(str, faults)) if faults else ""

"""Numbers that were fields in older API versions, and live on as annotations."""

from ...gocompat.text import parse_int
from ...meta.errors import bad_request
from ...meta.objects import Object, annotations_of


def number_in_annotation(obj: Object, key: str) -> int | None:
    """Raises BadRequest for text that is no int64, since the real server cannot decode such an object."""
    text = annotations_of(obj).get(key)
    try:
        return parse_int(text) if text is not None else None
    except ValueError as error:
        kind = obj["kind"]
        context = f"failed to parse annotation[{key}]={text} as int64: " if kind == "Deployment" else ""
        why = f'{kind} in version "v1" cannot be handled as a {kind}: {context}strconv.ParseInt: {error}'
        raise bad_request(why) from None


def without_annotation(obj: Object, key: str) -> Object:
    """The object's metadata, copied if it has the annotation."""
    metadata: Object = obj["metadata"]
    if key not in metadata.get("annotations", ()):
        return metadata
    metadata = metadata | {"annotations": {k: v for k, v in annotations_of(obj).items() if k != key}}
    if not metadata["annotations"]:
        del metadata["annotations"]
    return metadata

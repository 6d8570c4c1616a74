"""The annotations that mean something on a pod."""

import re

import orjson

from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.objects import Object
from ...schema.decode import decode
from ...schema.errors import DecodeError
from ...schema.table import kind_node
from .profiles import APP_ARMOR_PREFIX, validate_profile_annotations
from .tolerations import validate_tolerations

MIRROR = "kubernetes.io/config.mirror"
DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_TOLERATIONS = "scheduler.alpha.kubernetes.io/tolerations"
_COST = re.compile("0|-0*+[0-9]{0,10}(?<!-)|[1-9][0-9]{0,9}")


def validate_pod_annotations(annotations: dict[str, str], spec: Object, path: Path) -> Errors:
    if MIRROR in annotations and not spec.get("nodeName"):
        yield invalid(path[MIRROR], annotations[MIRROR], "must set spec.nodeName if mirror pod annotation is set")
    if text := annotations.get(_TOLERATIONS):
        yield from _validate_tolerations_text(text, path)
    cost = annotations.get(DELETION_COST, "0")
    if not (_COST.fullmatch(cost) and -(2**31) <= float(cost) < 2**31):
        yield invalid(path[DELETION_COST], cost, "must be a 32bit integer")
    yield from validate_profile_annotations(annotations, spec, path)


def _validate_tolerations_text(text: str, path: Path) -> Errors:
    node = kind_node("v1", "Pod")
    assert node is not None
    try:
        pod = decode(node, {"spec": {"tolerations": orjson.loads(text)}}, [])
    except (orjson.JSONDecodeError, DecodeError) as error:
        yield invalid(path, _TOLERATIONS, str(error))
    else:
        yield from validate_tolerations(pod["spec"].get("tolerations"), path / _TOLERATIONS)


def validate_fixed_annotations(annotations: dict[str, str], old: dict[str, str], path: Path) -> Errors:
    changed = [(key, "remove or update") for key, value in old.items() if annotations.get(key) != value]
    for key, action in (*changed, *((key, "add") for key in annotations if key not in old)):
        if key.startswith(APP_ARMOR_PREFIX):
            yield forbidden(path[key], f"may not {action} AppArmor annotations")
        elif key == MIRROR:
            yield forbidden(path[key], f"may not {action} mirror pod annotation")

"""`kubesim merge`: what `kubectl apply` would make of a live object."""

import sys
from typing import Annotated

from cyclopts import Parameter

from ..manifests.loader import ManifestError, load
from ..manifests.merge.apply import find_conflicts, merge_objects, recorded_in
from ..registry.meta.objects import Object
from ..registry.schema.yaml_text import dump_yaml
from .console import Switch, tell

_File = Annotated[str, Parameter(allow_leading_hyphen=True)]


def merge(
    *,
    local: _File,
    remote: _File,
    recorded: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    fail_on_conflict: Switch = False,
) -> None:
    """Print the object that a client-side `kubectl apply` would leave, without defaults or validation.

    Parameters
    ----------
    local
        The manifest to apply. Each file holds one object, and `-` is standard input.
    remote
        The live object, as `kubectl get -o yaml` prints it.
    recorded
        The manifest that was applied last. The default is the live object's last-applied annotation.
    fail_on_conflict
        Exit with 1 if a recorded field has since been changed or removed in the live object.
    """
    local_object, remote_object = _only_object(local), _only_object(remote)
    inputs = (_only_object(recorded) if recorded else recorded_in(remote_object), local_object, remote_object)
    if fail_on_conflict and (conflicts := find_conflicts(*inputs)):
        tell("\n".join(conflicts))
        sys.exit(1)
    sys.stdout.buffer.write(dump_yaml(merge_objects(*inputs)).encode())


def _only_object(source: str) -> Object:
    objects = load([source])
    if len(objects) != 1:
        raise ManifestError(f"{source}: holds {len(objects)} objects, and a merge takes one from each file")
    return objects[0]

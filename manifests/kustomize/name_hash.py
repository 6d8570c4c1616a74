"""The hash that ends the names of generated objects."""

import hashlib

from ...registry.gocompat.text import dump_json
from ...registry.meta.objects import Object
from .folder import Folder
from .resources import Resource
from .scalars import to_json
from .workspace import Step, Workspace

NO_WORDS = str.maketrans("013ae", "ghkmt")  # without vowels and their look-alikes, a hash spells nothing


class HashTransformer(Step):
    """Ends each name with a hash of the content, so that a change rolls the pods that use it."""

    def run(self, work: Workspace, folder: Folder) -> None:
        for resource in work.resources:
            if resource.needs_hash:
                digest = hashlib.sha256(dump_json(_hashed(resource), sort_keys=True)).hexdigest()
                resource.remember_id()
                resource.set_metadata("name", f"{resource.name}-{digest[:10].translate(NO_WORDS)}")


def _hashed(resource: Resource) -> Object:
    obj: Object = to_json(resource.obj)
    if obj["kind"] not in ("ConfigMap", "Secret"):
        return obj
    hashed = {"kind": obj["kind"], "name": "", "data": obj.get("data", "")}
    if obj["kind"] == "Secret":
        hashed["type"] = obj.get("type", "")
    extra = "stringData" if obj["kind"] == "Secret" else "binaryData"
    if isinstance(obj.get(extra), dict):
        hashed[extra] = obj[extra]
    return hashed

"""ConfigMaps and Secrets made from literals and files, and the hash that ends their names."""

import base64
import hashlib
import posixpath
from abc import abstractmethod
from collections.abc import Iterator

from ...registry.gocompat.text import dump_json
from ...registry.meta.objects import Object
from ..errors import ManifestError, located
from .folder import Folder
from .model import Model, Pairs
from .resources import Resource, once_called
from .scalars import texts_of, to_json
from .workspace import Metadata, Step, Workspace

BASE64_LINE = 70
NO_WORDS = str.maketrans("013ae", "ghkmt")  # without vowels and their look-alikes, a hash spells nothing


class GeneratorOptions(Model):
    labels: Pairs = {}
    annotations: Pairs = {}
    disable_name_suffix_hash: bool = False
    immutable: bool = False

    def over(self, common: "GeneratorOptions") -> "GeneratorOptions":
        return GeneratorOptions(
            labels=common.labels | self.labels,
            annotations=common.annotations | self.annotations,
            disable_name_suffix_hash=common.disable_name_suffix_hash or self.disable_name_suffix_hash,
            immutable=common.immutable or self.immutable,
        )


class Generator(Step):
    metadata: Metadata = Metadata()
    name: str = ""
    namespace: str = ""
    behavior: str = "create"
    literals: list[str] = []
    files: list[str] = []
    envs: list[str] = []
    env: str = ""
    options: GeneratorOptions = GeneratorOptions()
    _configured_in: str = ""  # the file of its settings, if it is not the kustomization

    def take_origin(self, path: str) -> None:
        self._configured_in = path

    @abstractmethod
    def content(self, values: dict[str, bytes]) -> Object:
        """The kind, and the fields that hold the values."""

    def run(self, work: Workspace, folder: Folder) -> None:
        with located(f"{type(self).__name__} {self.name or self.metadata.name}"):
            made = self._make(folder)
            existing = once_called(work.resources, made.id)
            if self.behavior not in ("merge", "replace"):
                if existing:
                    raise ManifestError(f"{made.id} exists; behavior must be merge or replace")
                work.resources.append(made)
            elif len(existing) == 1:
                self._take_over(existing[0], made)
            else:
                raise ManifestError(f"cannot {self.behavior}: found {len(existing)} objects called {made.id}")

    def _make(self, folder: Folder) -> Resource:
        values: dict[str, bytes] = {}
        for key, value in self._pairs(folder):
            if key in values:
                raise ManifestError(f"the key {key!r} is repeated")
            values[key] = value
        made = Resource({"apiVersion": "v1", "metadata": {}, **self.content(values)})
        made.needs_hash = not self.options.disable_name_suffix_hash
        made.origin = self._origin(folder)
        made.set_metadata("name", self.name or self.metadata.name)
        made.set_metadata("namespace", self.namespace or self.metadata.namespace)
        made.set_metadata("labels", dict(self.options.labels))
        made.set_metadata("annotations", dict(self.options.annotations))
        if self.options.immutable:
            made.obj["immutable"] = True
        if not made.name:
            raise ManifestError("a name is required")
        return made

    def _origin(self, folder: Folder) -> str:
        plugin = {"apiVersion": "builtin", "kind": type(self).__name__, **self.metadata.model_dump()}
        path = self._configured_in or folder.origin(folder.kustomization_name())
        lines = (f"  {key}: {value}\n" for key, value in plugin.items() if value)
        return f"configuredIn: {path}\nconfiguredBy:\n{''.join(lines)}"

    def _pairs(self, folder: Folder) -> Iterator[tuple[str, bytes]]:
        for path in filter(None, [*self.envs, self.env]):
            yield from _env_pairs(folder.text(path))
        yield from map(_literal_pair, self.literals)
        for source in self.files:
            key, path = source.split("=", 1) if "=" in source else (posixpath.basename(source), source)
            if not key or not path or "=" in path:
                raise ManifestError(f"invalid file source {source!r}, expected path or key=path")
            yield key, folder.read(path)

    def _take_over(self, old: Resource, made: Resource) -> None:
        made.set_metadata("name", old.name)
        made.set_metadata("namespace", old.namespace)
        made.set_metadata("labels", old.labels | made.labels)
        made.set_metadata("annotations", old.annotations | made.annotations)
        if self.behavior == "merge":
            for field in ("data", "binaryData"):
                if merged := texts_of(old.obj.get(field)) | made.obj.pop(field, {}):
                    made.obj[field] = merged
        else:
            old.origin = made.origin
        old.obj = made.obj
        old.needs_hash &= made.needs_hash


class ConfigMapGenerator(Generator):
    def content(self, values: dict[str, bytes]) -> Object:
        content: Object = {"kind": "ConfigMap"}
        for key, value in values.items():
            try:
                field, text = "data", value.decode()
            except UnicodeDecodeError:
                field, text = "binaryData", _base64(value)
            content.setdefault(field, {})[key] = text
        return content


class SecretGenerator(Generator):
    type: str = ""

    def content(self, values: dict[str, bytes]) -> Object:
        data = {key: _base64(value) for key, value in values.items()}
        return {"kind": "Secret", "type": self.type or "Opaque", "data": data}


def _env_pairs(text: str) -> Iterator[tuple[str, bytes]]:
    for line in text.split("\n"):
        key, _, value = line.removesuffix("\r").lstrip().partition("=")
        if key and not key.startswith("#"):
            yield key, value.encode()


def _literal_pair(literal: str) -> tuple[str, bytes]:
    key, equals, value = literal.partition("=")
    if not key or not equals:
        raise ManifestError(f"invalid literal source {literal!r}, expected key=value")
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return key, (value[1:-1] if quoted else value).encode()


def _base64(value: bytes) -> str:
    text = base64.b64encode(value).decode()
    if len(text) < BASE64_LINE:
        return text
    return "".join(text[start : start + BASE64_LINE] + "\n" for start in range(0, len(text), BASE64_LINE))


def add_hash(resource: Resource) -> None:
    """End the name with a hash of the final content, so that a change rolls the pods that use it."""
    obj = to_json(resource.obj)
    hashed = {"kind": obj["kind"], "name": "", "data": obj.get("data", "")}
    if obj["kind"] == "Secret":
        hashed["type"] = obj.get("type", "")
    extra = "stringData" if obj["kind"] == "Secret" else "binaryData"
    if isinstance(obj.get(extra), dict):
        hashed[extra] = obj[extra]
    digest = hashlib.sha256(dump_json(hashed, sort_keys=True)).hexdigest()
    resource.remember_id()
    resource.set_metadata("name", f"{resource.name}-{digest[:10].translate(NO_WORDS)}")

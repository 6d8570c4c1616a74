"""Steps that make objects, above all ConfigMaps and Secrets from literals and files."""

import base64
import posixpath
from abc import abstractmethod
from collections.abc import Iterable, Iterator

from ...registry.meta.objects import Object
from ..errors import ManifestError, located
from .folder import Folder
from .model import Model, Pairs
from .resources import Resource
from .scalars import texts_of
from .workspace import Metadata, Step, Workspace

BASE64_LINE = 70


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
    @abstractmethod
    def generate(self, folder: Folder) -> Iterable[tuple[Resource, str]]:
        """Each new object, with its behavior towards one that has the same ID."""

    def run(self, work: Workspace, folder: Folder) -> None:
        for made, behavior in self.generate(folder):
            made.origin = self.origin(folder)
            existing = work.resources.once_called(made.id)
            if behavior not in ("merge", "replace"):
                if existing:
                    raise ManifestError(f"{made.id} exists; behavior must be merge or replace")
                work.resources.extend([made])
            elif len(existing) == 1:
                _take_over(existing[0], made, behavior)
            else:
                raise ManifestError(f"cannot {behavior}: found {len(existing)} objects called {made.id}")


def _take_over(old: Resource, made: Resource, behavior: str) -> None:
    made.set_metadata("name", old.name)
    made.set_metadata("namespace", old.namespace)
    made.set_metadata("labels", old.labels | made.labels)
    made.set_metadata("annotations", old.annotations | made.annotations)
    if behavior == "merge":
        for field in ("data", "binaryData"):
            if merged := texts_of(old.obj.get(field)) | texts_of(made.obj.pop(field, None)):
                made.obj[field] = merged
    else:
        old.origin = made.origin
    old.obj = made.obj
    old.needs_hash &= made.needs_hash


class DataGenerator(Generator):
    metadata: Metadata = Metadata()
    name: str = ""
    namespace: str = ""
    behavior: str = "create"
    literals: list[str] = []
    files: list[str] = []
    envs: list[str] = []
    env: str = ""
    options: GeneratorOptions = GeneratorOptions()

    @abstractmethod
    def content(self, values: dict[str, bytes]) -> Object:
        """The kind, and the fields that hold the values."""

    def generate(self, folder: Folder) -> Iterable[tuple[Resource, str]]:
        with located(f"{type(self).__name__} {self.name or self.metadata.name}"):
            return [(self._make(folder), self.behavior)]

    def _make(self, folder: Folder) -> Resource:
        values: dict[str, bytes] = {}
        for key, value in self._pairs(folder):
            if key in values:
                raise ManifestError(f"the key {key!r} is repeated")
            values[key] = value
        made = Resource({"apiVersion": "v1", "metadata": {}, **self.content(values)})
        made.needs_hash = not self.options.disable_name_suffix_hash
        made.set_metadata("name", self.name or self.metadata.name)
        made.set_metadata("namespace", self.namespace or self.metadata.namespace)
        made.set_metadata("labels", dict(self.options.labels))
        made.set_metadata("annotations", dict(self.options.annotations))
        if self.options.immutable:
            made.obj["immutable"] = True
        if not made.name:
            raise ManifestError("a name is required")
        return made

    def _pairs(self, folder: Folder) -> Iterator[tuple[str, bytes]]:
        for path in filter(None, [*self.envs, self.env]):
            yield from _env_pairs(folder.text(path))
        yield from map(_literal_pair, self.literals)
        for source in self.files:
            key, path = source.split("=", 1) if "=" in source else (posixpath.basename(source), source)
            if not key or not path or "=" in path:
                raise ManifestError(f"invalid file source {source!r}, expected path or key=path")
            yield key, folder.read(path)


class ConfigMapGenerator(DataGenerator):
    def content(self, values: dict[str, bytes]) -> Object:
        content: Object = {"kind": "ConfigMap"}
        for key, value in values.items():
            try:
                field, text = "data", value.decode()
            except UnicodeDecodeError:
                field, text = "binaryData", _base64(value)
            content.setdefault(field, {})[key] = text
        return content


class SecretGenerator(DataGenerator):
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

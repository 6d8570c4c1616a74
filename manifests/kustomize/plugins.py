"""The entries of `generators:` and `transformers:`. Only kustomize's built-in plugins can run."""

from ..errors import ManifestError, located
from .generators import ConfigMapGenerator, Generator, SecretGenerator
from .patches import PatchJson6902Transformer, PatchStrategicMergeTransformer, PatchTransformer
from .replacements import ReplacementTransformer
from .resources import Resource
from .scalars import to_json
from .transformers import (
    AnnotationsTransformer,
    ImageTagTransformer,
    LabelTransformer,
    NamespaceTransformer,
    PrefixSuffixTransformer,
    ReplicaCountTransformer,
)
from .value_add import ValueAddTransformer
from .workspace import Step

GENERATORS: dict[str, type[Step]] = {"ConfigMapGenerator": ConfigMapGenerator, "SecretGenerator": SecretGenerator}
TRANSFORMERS: dict[str, type[Step]] = {
    "AnnotationsTransformer": AnnotationsTransformer,
    "ImageTagTransformer": ImageTagTransformer,
    "LabelTransformer": LabelTransformer,
    "NamespaceTransformer": NamespaceTransformer,
    "PatchJson6902Transformer": PatchJson6902Transformer,
    "PatchStrategicMergeTransformer": PatchStrategicMergeTransformer,
    "PatchTransformer": PatchTransformer,
    "PrefixSuffixTransformer": PrefixSuffixTransformer,
    "PrefixTransformer": PrefixSuffixTransformer,
    "ReplacementTransformer": ReplacementTransformer,
    "ReplicaCountTransformer": ReplicaCountTransformer,
    "SuffixTransformer": PrefixSuffixTransformer,
    "ValueAddTransformer": ValueAddTransformer,
}


def configure(settings: Resource, known: dict[str, type[Step]]) -> Step:
    step = known.get(settings.id.kind) if settings.obj.get("apiVersion") == "builtin" else None
    if step is None:
        raise ManifestError(f"the plugin {settings.id} is not supported; the built-in ones are {', '.join(known)}")
    with located(settings.id):
        configured = step.parse(to_json(settings.obj), lenient=True)
    if isinstance(configured, Generator):
        configured.take_origin(settings.origin.removeprefix("path: ").rstrip())
    return configured

"""The entries of `generators:` and `transformers:`. Only kustomize's built-in plugins can run."""

from ..errors import ManifestError, located
from .generators import ConfigMapGenerator, SecretGenerator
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
}


def configure(settings: Resource, known: dict[str, type[Step]]) -> Step:
    step = known.get(settings.id.kind) if settings.obj.get("apiVersion") == "builtin" else None
    if step is None:
        raise ManifestError(f"the plugin {settings.id} is not supported; the built-in ones are {', '.join(known)}")
    with located(settings.id):
        return step.parse(to_json(settings.obj), lenient=True)

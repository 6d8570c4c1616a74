"""The entries of `generators`, `transformers` and `validators`: built-in plugins, and programs."""

from typing import NamedTuple

from ..errors import ManifestError, located
from .folder import Folder
from .generators import ConfigMapGenerator, SecretGenerator
from .helm import HelmChartInflationGenerator
from .iam_policy import IAMPolicyGenerator
from .images import ImageTagTransformer
from .name_hash import HashTransformer
from .patches import PatchJson6902Transformer, PatchStrategicMergeTransformer, PatchTransformer
from .programs import ProgramGenerator, ProgramTransformer, find_program
from .replacements import ReplacementTransformer
from .resources import Resource
from .scalars import to_json
from .transformers import (
    AnnotationsTransformer,
    LabelTransformer,
    NamespaceTransformer,
    PrefixSuffixTransformer,
    PrefixTransformer,
    ReplicaCountTransformer,
    SuffixTransformer,
)
from .value_add import ValueAddTransformer
from .workspace import Step


class Role(NamedTuple):
    built_in: tuple[type[Step], ...]
    program: type[ProgramGenerator | ProgramTransformer]


GENERATOR = Role(
    (ConfigMapGenerator, HelmChartInflationGenerator, IAMPolicyGenerator, SecretGenerator), ProgramGenerator
)
TRANSFORMER = Role(
    (
        AnnotationsTransformer,
        HashTransformer,
        ImageTagTransformer,
        LabelTransformer,
        NamespaceTransformer,
        PatchJson6902Transformer,
        PatchStrategicMergeTransformer,
        PatchTransformer,
        PrefixSuffixTransformer,
        PrefixTransformer,
        ReplacementTransformer,
        ReplicaCountTransformer,
        SuffixTransformer,
        ValueAddTransformer,
    ),
    ProgramTransformer,
)


def configure(settings: Resource, role: Role, folder: Folder) -> Step:
    with located(f"the plugin {settings.id}"):
        if settings.obj.get("apiVersion") != "builtin":
            return role.program(program=find_program(settings, folder)).configured_by(settings)
        known = {step.__name__: step for step in role.built_in}
        if settings.id.kind not in known:
            raise ManifestError(f"the built-in ones for this field are {', '.join(known)}")
        return known[settings.id.kind].parse(to_json(settings.obj), lenient=True).configured_by(settings)

"""The kustomization file, and the steps that its fields stand for."""

from collections.abc import Iterator
from typing import Literal

from ..errors import ManifestError
from .configuration import Configuration
from .fieldspec import FieldSpec, merge_specs
from .generators import ConfigMapGenerator, GeneratorOptions, SecretGenerator
from .helm import HelmChart, HelmChartInflationGenerator, HelmGlobals, OlderHelmChart
from .images import Image, ImageTagTransformer
from .model import Model, Pairs
from .order import SortOptions
from .patches import PatchJson6902Transformer, PatchStrategicMergeTransformer, PatchTransformer
from .replacements import Replacement, ReplacementTransformer
from .transformers import (
    AnnotationsTransformer,
    LabelTransformer,
    NamespaceTransformer,
    PrefixTransformer,
    Replica,
    ReplicaCountTransformer,
    SuffixTransformer,
)
from .variables import Variable
from .workspace import Metadata, Step

API_VERSIONS = {"Kustomization": "kustomize.config.k8s.io/v1beta1", "Component": "kustomize.config.k8s.io/v1alpha1"}
OWN_LABELS = FieldSpec(path="metadata/labels", create=True)


class Labels(Model):
    pairs: Pairs = {}
    fields: list[FieldSpec] = []
    include_selectors: bool = False
    include_templates: bool = False

    def field_specs(self, configuration: Configuration) -> list[FieldSpec]:
        if self.include_selectors:
            more = configuration.common_labels
        else:
            more = [*(configuration.template_labels if self.include_templates else ()), OWN_LABELS]
        return merge_specs(self.fields, [*configuration.labels, *more])


class OpenApi(Model):
    path: str = ""
    version: Literal["v1.21.2"] | None = None


class Kustomization(Model):
    api_version: str = ""
    kind: Literal["Kustomization", "Component"] = "Kustomization"
    metadata: Metadata | None = None

    resources: list[str] = []
    bases: list[str] = []
    components: list[str] = []
    configurations: list[str] = []
    crds: list[str] = []
    openapi: OpenApi = OpenApi()

    config_map_generator: list[ConfigMapGenerator] = []
    secret_generator: list[SecretGenerator] = []
    generator_options: GeneratorOptions = GeneratorOptions()
    helm_charts: list[HelmChart] = []
    helm_chart_inflation_generator: list[OlderHelmChart] = []
    helm_globals: HelmGlobals = HelmGlobals()
    generators: list[str] = []

    patches_strategic_merge: list[str] = []
    patches: list[PatchTransformer] = []
    namespace: str = ""
    name_prefix: str = ""
    name_suffix: str = ""
    labels: list[Labels] = []
    common_labels: Pairs = {}
    common_annotations: Pairs = {}
    patches_json6902: list[PatchTransformer] = []
    replicas: list[Replica] = []
    images: list[Image] = []
    image_tags: list[Image] = []
    replacements: list[Replacement] = []
    transformers: list[str] = []
    validators: list[str] = []
    vars: list[Variable] = []

    sort_options: SortOptions = SortOptions(order="legacy")
    build_metadata: list[str] = []

    def check(self) -> None:
        if self.model_fields_set <= {"api_version", "kind"}:
            raise ManifestError("the kustomization is empty")
        if self.api_version not in ("", API_VERSIONS[self.kind]):
            raise ManifestError(f"apiVersion for {self.kind} should be {API_VERSIONS[self.kind]}")

    def own_generators(self, namespace: str) -> Iterator[Step]:
        for generator in (*self.config_map_generator, *self.secret_generator):
            yield generator.model_copy(update={"options": generator.options.over(self.generator_options)})
        for chart in (*self.helm_charts, *self.helm_chart_inflation_generator):
            given = {name: value for name, value in chart if value and name in HelmChartInflationGenerator.model_fields}
            yield HelmChartInflationGenerator(**{"namespace": namespace, **dict(self.helm_globals), **given})

    def own_transformers(self, specs: Configuration) -> Iterator[Step]:
        """In the order in which they run."""
        if self.patches_strategic_merge:
            yield PatchStrategicMergeTransformer(paths=self.patches_strategic_merge)
        yield from self.patches
        yield from self._metadata_transformers(specs)
        for patch in self.patches_json6902:
            yield PatchJson6902Transformer(target=patch.target, path=patch.path, json_op=patch.patch)
        for replica in self.replicas:
            yield ReplicaCountTransformer(replica=replica, field_specs=specs.replicas)
        for image in (*self.images, *self.image_tags):
            yield ImageTagTransformer(image_tag=image, field_specs=specs.images)
        if self.replacements:
            yield ReplacementTransformer(replacements=self.replacements)

    def _metadata_transformers(self, specs: Configuration) -> Iterator[Step]:
        if self.namespace:
            yield NamespaceTransformer(metadata=Metadata(namespace=self.namespace), field_specs=specs.namespace)
        if self.name_prefix:
            yield PrefixTransformer(prefix=self.name_prefix, field_specs=specs.name_prefix)
        if self.name_suffix:
            yield SuffixTransformer(suffix=self.name_suffix, field_specs=specs.name_suffix)
        for entry in self.labels:
            yield LabelTransformer(labels=entry.pairs, field_specs=entry.field_specs(specs))
        if self.labels or self.common_labels:
            yield LabelTransformer(labels=self.common_labels, field_specs=specs.common_labels)
        if self.common_annotations:
            yield AnnotationsTransformer(annotations=self.common_annotations, field_specs=specs.common_annotations)

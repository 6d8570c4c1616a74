"""`helmCharts`: objects that the user's helm renders."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import pydantic

from ...registry.schema.yaml_text import dump_yaml
from ..documents import Dialect, documents_in
from ..errors import ManifestError, located
from . import strategic
from .folder import Folder, resources_in
from .generators import Generator
from .model import Model
from .options import Options, output_of
from .resources import Resource
from .scalars import resolve, to_json

_VALUES = Dialect(resolve, own_keys_win=True, holds_objects=False)


class HelmGlobals(Model):
    chart_home: str = ""
    config_home: str = ""


class HelmChart(Model):
    name: str = pydantic.Field(min_length=1)
    version: str = ""
    repo: str = ""
    release_name: str = ""
    namespace: str = ""
    values_file: str = ""
    additional_values_files: list[str] = []
    values_inline: dict[str, Any] = {}
    values_merge: Literal["", "override", "merge", "replace"] = ""
    include_crds: bool = False
    skip_hooks: bool = False
    skip_tests: bool = False
    api_versions: list[str] = []
    kube_version: str = ""
    name_template: str = ""
    debug: bool = False
    devel: bool = False


class OlderHelmChart(HelmChart):
    """An entry of `helmChartInflationGenerator`."""

    name: str = pydantic.Field(alias="chartName", min_length=1)
    version: str = pydantic.Field("", alias="chartVersion")
    repo: str = pydantic.Field("", alias="chartRepoUrl")
    values_file: str = pydantic.Field("", alias="values")
    values_inline: dict[str, Any] = pydantic.Field({}, alias="valuesLocal")
    chart_home: str = ""
    config_home: str = pydantic.Field("", alias="helmHome")
    # kustomize accepts these and does nothing with them.
    chart_repo_name: str = ""
    helm_bin: str = ""
    release_namespace: str = ""
    extra_args: list[str] = []


class HelmChartInflationGenerator(HelmChart, HelmGlobals, Generator):
    def generate(self, folder: Folder) -> Iterator[tuple[Resource, str]]:
        with located(f"the chart {self.name}"):
            if not folder.options.helm_command:
                raise ManifestError("only `kubesim kustomize --enable-helm` runs helm")
            with tempfile.TemporaryDirectory(prefix="kubesim-helm-") as scratch:
                objects = resources_in(self._render(folder, Path(scratch)))
        return ((Resource(obj, from_helm=True), "create") for obj in objects)

    def _render(self, folder: Folder, scratch: Path) -> str:
        helm, config = folder.options.helm_command, self.config_home or str(scratch / "helm")
        homes = {"HELM_CONFIG_HOME": config, "HELM_CACHE_HOME": f"{config}/.cache", "HELM_DATA_HOME": f"{config}/.data"}
        home = folder.path / (self.chart_home or "charts")
        chart = (home / f"{self.name}-{self.version}" if self.version and self.repo else home) / self.name
        if not chart.is_dir():
            output_of([helm, *self._pull_arguments(chart)], homes)
        values = [self._values(folder, chart), *map(folder.read, self.additional_values_files)]
        arguments = ["template", self.release_name or "--generate-name", str(chart), *self._flags(folder.options)]
        for number, content in enumerate(values):
            (path := scratch / f"values-{number}.yaml").write_bytes(content)
            arguments += ["-f", str(path)]
        return output_of([helm, *arguments], homes)

    def _pull_arguments(self, chart: Path) -> list[str]:
        if not self.repo:
            raise ManifestError(f"there is no {chart}, and no repo to pull it from")
        source = [f"{self.repo.removesuffix('/')}/{self.name}"]
        if not self.repo.startswith("oci://"):
            source = [f"--repo={self.repo}", self.name]
        flags = _as_flags({"untardir": str(chart.parent), "version": self.version, "devel": self.devel})
        return ["pull", "--untar", *flags, *source]

    def _values(self, folder: Folder, chart: Path) -> bytes:
        name = self.values_file or str(chart / "values.yaml")
        if not self.values_inline:
            return folder.read(name)
        if self.values_merge == "replace":
            return dump_yaml(self.values_inline).encode()
        text = folder.text(name)
        with located(name):
            in_file: Any = next((document for _, document in documents_in(text, _VALUES)), {})
            weak, strong = (
                (self.values_inline, in_file) if self.values_merge == "merge" else (in_file, self.values_inline)
            )
            return dump_yaml(to_json(strategic.merge(weak, strong, {}))).encode()

    def _flags(self, options: Options) -> list[str]:
        return _as_flags(
            {
                "namespace": self.namespace,
                "name-template": self.name_template,
                "api-versions": ",".join(options.helm_api_versions or self.api_versions),
                "kube-version": options.helm_kube_version or self.kube_version,
                "include-crds": self.include_crds,
                "skip-tests": self.skip_tests,
                "no-hooks": self.skip_hooks,
                "debug": self.debug,
                "devel": self.devel,
            }
        )


def _as_flags(values: dict[str, str | bool]) -> list[str]:
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in values.items() if value]

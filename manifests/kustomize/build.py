"""Builds a folder: gathers its resources and bases, runs its steps, and finishes the whole once."""

import os
import textwrap
from dataclasses import replace
from pathlib import Path

from ...registry.meta.objects import Object
from ..errors import ManifestError, located
from . import plugins, variables
from .collection import Resources
from .configuration import Configuration
from .crds import read_crds
from .defaults import default_configuration
from .folder import Folder, resources_in
from .kustomization import Kustomization
from .name_hash import HashTransformer
from .options import Options
from .patches import is_inline
from .references import fix_references
from .resources import LOCAL_CONFIG, Resource, refuse_twins
from .scalars import to_json
from .schemas import read_schemas
from .workspace import Step, Workspace

KUSTOMIZE_VERSION = "v5.8.1"
ORIGIN = "config.kubernetes.io/origin"
TRANSFORMATIONS = "alpha.config.kubernetes.io/transformations"


def build(path: str | os.PathLike[str], options: Options | None = None) -> list[Object]:
    """What `kustomize build` prints for this folder."""
    return [obj for obj, _ in build_with_origins(path, options)]


def build_with_origins(path: str | os.PathLike[str], options: Options | None = None) -> list[tuple[Object, Resource]]:
    with located(os.fspath(path)):
        if "://" in os.fspath(path):
            raise ManifestError("remote resources are not supported; download it and name the local copy")
        folder = Folder(Path(os.path.realpath(path)), options or Options())
        kustomization = _read(folder)
        work = Workspace(traces="transformerAnnotations" in kustomization.build_metadata)
        _run(kustomization, folder, work)
        HashTransformer().run(work, folder)
        fix_references(list(work.resources), work.configuration.name_reference)
        variables.substitute(work)
        kept = [resource for resource in work.resources if resource.annotations.get(LOCAL_CONFIG, "false") == "false"]
        refuse_twins(kept)
        return [(_finished(resource, kustomization), resource) for resource in kustomization.sort_options.sort(kept)]


def _read(folder: Folder) -> Kustomization:
    if not os.path.isdir(folder.path):
        raise ManifestError("no such folder")
    name = folder.kustomization_name()
    document = folder.settings(name)
    with located(name):
        kustomization = Kustomization.parse(document)
        kustomization.check()
    return kustomization


def _run(kustomization: Kustomization, folder: Folder, work: Workspace) -> None:
    folder = replace(folder, namespace=kustomization.namespace or folder.namespace)
    if path := kustomization.openapi.path:
        work.schemas.update(read_schemas(folder.settings(path)) | work.schemas)
    _gather([*kustomization.resources, *kustomization.bases], folder, work)
    _configure(work, _configuration(kustomization, folder))
    generators = kustomization.own_generators(folder.namespace)
    for step in [*generators, *_plugins(kustomization.generators, folder, plugins.GENERATOR)]:
        step.run(work, folder)
    for name in kustomization.components:
        _include(name, "Component", folder, work)
    transformers = kustomization.own_transformers(work.configuration)
    for step in [*transformers, *_plugins(kustomization.transformers, folder, plugins.TRANSFORMER)]:
        _transform(step, folder, work)
    for step in _plugins(kustomization.validators, folder, plugins.TRANSFORMER):
        _validate(step, folder, work)
    for variable in kustomization.vars:
        variable.bind(work)


def _transform(step: Step, folder: Folder, work: Workspace) -> None:
    step.run(work, folder)
    if work.traces:
        origin = step.origin(folder)
        for resource in work.resources:
            resource.transformations.append(origin)


def _validate(step: Step, folder: Folder, work: Workspace) -> None:
    """A validator is a transformer that may change nothing but one label."""
    before = {resource.id: to_json(resource.obj) for resource in work.resources}
    step.run(work, folder)
    after = [Resource(to_json(resource.obj)) for resource in work.resources]
    for resource in after:
        if (labels := resource.labels).pop("validated-by", None) is not None:
            resource.set_metadata("labels", labels)
    if before != {resource.id: resource.obj for resource in after}:
        raise ManifestError("a validator must not change the objects")


def _gather(names: list[str], folder: Folder, work: Workspace) -> None:
    """A base is built on its own, so that its steps touch only what it lists."""
    for name in names:
        if folder.has_folder(name):
            base = Workspace(schemas=work.schemas, traces=work.traces)
            _include(name, "Kustomization", folder, base)
            work.resources.extend(base.resources)
            _configure(work, base.configuration)
            for variable, source in base.variables.items():
                variables.declare(work, variable, source)
        else:
            text, origin = folder.text(name), f"path: {folder.origin(name)}\n"
            with located(name):
                work.resources.extend(Resource(obj, origin) for obj in resources_in(text))
    if names:
        refuse_twins(work.resources)


def _include(name: str, kind: str, parent: Folder, work: Workspace) -> None:
    with located(name):
        folder = parent.enter(name)
        kustomization = _read(folder)
        if kustomization.kind != kind:
            raise ManifestError(f"expected a {kind} here, found a {kustomization.kind}")
        _run(kustomization, folder, work)


def _configure(work: Workspace, incoming: Configuration) -> None:
    """Merging is slow, and most builds only ever merge the defaults with themselves."""
    only_defaults = incoming is default_configuration() and work.configuration in (incoming, Configuration())
    work.configuration = incoming if only_defaults else work.configuration.merge(incoming)


def _configuration(kustomization: Kustomization, folder: Folder) -> Configuration:
    own = Configuration()
    for name in kustomization.configurations:
        document = folder.settings(name)
        with located(name):
            own = own.merge(Configuration.parse(document))
    own = default_configuration().merge(own) if kustomization.configurations else default_configuration()
    for name in kustomization.crds:
        document = folder.settings(name)
        with located(name):
            own = own.merge(read_crds(document))
    return own


def _plugins(sources: list[str], folder: Folder, role: plugins.Role) -> list[Step]:
    """Their settings are resources too: inline, in files, or built from a folder."""
    inline = (Resource(obj) for text in filter(is_inline, sources) for obj in resources_in(text))
    settings = Workspace(Resources(inline))
    _gather([source for source in sources if not is_inline(source)], folder, settings)
    return [plugins.configure(resource, role, folder) for resource in settings.resources]


def _finished(resource: Resource, top: Kustomization) -> Object:
    if not resource.name or not resource.id.kind:
        raise ManifestError(f"{resource.id} has lost its kind or its name")
    annotations = resource.annotations
    annotations.pop(ORIGIN, None)
    annotations.pop(TRANSFORMATIONS, None)
    if resource.transformations:
        items = (textwrap.indent(origin, "  ").lstrip() for origin in resource.transformations)
        annotations[TRANSFORMATIONS] = "".join(f"- {item}" for item in items)
    if "originAnnotations" in top.build_metadata:
        annotations[ORIGIN] = resource.origin
    resource.set_metadata("annotations", annotations)
    if "managedByLabel" in top.build_metadata:
        managed_by = {"app.kubernetes.io/managed-by": f"kustomize-{KUSTOMIZE_VERSION}"}
        resource.set_metadata("labels", resource.labels | managed_by)
    finished: Object = to_json(resource.obj)
    return finished

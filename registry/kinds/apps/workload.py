"""What the kinds that run pods from a template have in common."""

from collections.abc import Iterator
from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...gocompat.text import plain
from ...meta import names
from ...meta.field import Errors, FieldError, Path, forbidden, invalid, required
from ...meta.metadata import validate_label_selector, validate_labels
from ...meta.objects import Object, dig, labels_of, same
from ...meta.rules import one_of
from ...meta.selectors import Selector, SelectorError
from ...rest.printers import wide
from ...rest.strategy import Strategy
from ...schema.decode import shape
from ...schema.table import named
from ..podspec.defaults import default_template
from ..podspec.disabled import drop_disabled_fields
from ..podspec.template import template_warnings

SPEC = Path("spec")
SELECTOR = SPEC / "selector"
TEMPLATE = SPEC / "template"

CONTAINER_COLUMNS = (wide("Containers"), wide("Images"))
WIDE_COLUMNS = (*CONTAINER_COLUMNS, wide("Selector"))


class WorkloadStrategy(Strategy):
    """Users write the spec, with its pod template; the status belongs to the kind's controller."""

    reset_fields = FieldSet.of("status")
    generation_follows: tuple[str, ...] = ("spec",)
    template_at: tuple[str, ...] = ("spec", "template")
    names_its_pods = True

    def template(self, obj: Object | None) -> Any:
        for name in self.template_at:
            obj = obj and obj.get(name)
        return obj

    def template_changed(self, obj: Object, old: Object) -> bool:
        return not same(self.template(obj), self.template(old))

    def default(self, obj: Object) -> None:
        if template := self.template(obj):
            default_template(template, self.features)

    def drop_disabled_fields(self, obj: Object, old: Object | None) -> None:
        super().drop_disabled_fields(obj, old)
        if template := self.template(obj):
            drop_disabled_fields(template, self.template(old), self.features)

    def validate(self, obj: Object) -> Errors:
        return self.validate_spec(obj, None)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate_spec(obj, old)

    def validate_spec(self, obj: Object, old: Object | None) -> Errors:
        """The kind's rules, on a create and on an update."""
        raise NotImplementedError

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if self.names_its_pods and (faults := names.dns_label(obj["metadata"]["name"])):
            yield (
                "metadata.name: this is used in Pod names and hostnames, which can result in surprising behavior; "
                f"a DNS label is recommended: {plain(faults)}"
            )
        yield from self.spec_warnings(obj)
        yield from template_warnings(self.template(obj), Path(*self.template_at), self.features)

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        if obj["metadata"]["generation"] != old["metadata"]["generation"]:
            yield from self.spec_warnings(obj)
            yield from template_warnings(self.template(obj), Path(*self.template_at), self.features)

    def spec_warnings(self, obj: Object) -> Iterator[str]:
        """About the spec apart from its template, whenever it is new."""
        yield from ()


def validate_selector(selector: Object | None, owner: str) -> Errors:
    if selector is None:
        yield required(SELECTOR)
    else:
        yield from validate_label_selector(selector, SELECTOR)
        yield from validate_selects_something(selector, owner)


def validate_selects_something(selector: Object | None, owner: str) -> Errors:
    if selector is not None and not any(selector.values()):
        yield invalid_selector(selector, f"empty selector is invalid for {owner}")


def invalid_selector(selector: Object, detail: str) -> FieldError:
    return invalid(SELECTOR, shape(named("io.k8s.apimachinery.pkg.apis.meta.v1.LabelSelector"), selector), detail)


def selects(selector: Object | None, template: Object) -> bool | None:
    """Whether a LabelSelector matches the template's labels, or None if it is too broken to tell."""
    labels = labels_of(template)
    if selector and selector.keys() == {"matchLabels"} and not validate_labels(selector["matchLabels"], SELECTOR):
        return bool(selector["matchLabels"].items() <= labels.items())
    try:
        return selector is not None and Selector.of(selector).matches(labels)
    except SelectorError:
        return None


def labels_mismatch(template: Object, path: Path = TEMPLATE) -> Errors:
    labels = template["metadata"].get("labels")
    yield invalid(
        path / "metadata" / "labels",
        labels and dict(sorted(labels.items())),
        "`selector` does not match template `labels`",
    )


def validate_runs_forever(template: Object, kind: str) -> Errors:
    """The pods of these kinds restart, and have no deadline."""
    pod, path = template["spec"], TEMPLATE / "spec"
    yield from one_of(pod.get("restartPolicy", ""), path / "restartPolicy", ("Always",))
    if "activeDeadlineSeconds" in pod:
        yield forbidden(path / "activeDeadlineSeconds", f"activeDeadlineSeconds in {kind} is not Supported")


def container_cells(template: Object | None) -> list[str]:
    containers = dig(template, "spec", "containers") or ()
    names, images = [], []
    for container in containers:
        names.append(container.get("name", ""))
        images.append(container.get("image", ""))
    return [",".join(names), ",".join(images)]

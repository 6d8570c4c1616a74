"""An annotation on a namespace gives its pods a node selector."""

from ...meta import errors
from ...meta.objects import annotations_of
from ...meta.selectors import Selector, SelectorError
from ...rest.informer import InformerFactory
from ..namespace_lifecycle import existing_namespace
from ..plugin import CREATE, Attributes, Plugin


class PodNodeSelector(Plugin):
    concerns = {"pods": (CREATE,)}

    async def mutate(self, attributes: Attributes) -> None:
        attributes.new["spec"]["nodeSelector"] = _merged(attributes, self.informer)

    async def validate(self, attributes: Attributes) -> None:
        _merged(attributes, self.informer)


def _merged(attributes: Attributes, informer: InformerFactory) -> dict[str, str]:
    text = annotations_of(existing_namespace(attributes, informer)).get("scheduler.alpha.kubernetes.io/node-selector")
    imposed, own = _parse(text) if text else {}, attributes.new["spec"].get("nodeSelector") or {}
    if any(own.get(key, value) != value for key, value in imposed.items()):
        why = "pod node label selector conflicts with its namespace node label selector"
        raise errors.forbidden(attributes.request.endpoint.resource.qualified, attributes.name, why)
    return {**imposed, **own}


def _parse(text: str) -> dict[str, str]:
    pairs = [term.split("=") for term in text.split(",")]
    if malformed := [pair for pair in pairs if len(pair) != 2]:
        raise errors.unclassified(f"invalid selector: [{' '.join(malformed[0])}]")
    try:
        return Selector.of({"matchLabels": {key.strip(): value.strip() for key, value in pairs}}).exact()
    except SelectorError as error:
        raise errors.unclassified(str(error)) from None

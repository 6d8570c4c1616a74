"""One endpoint's view of a kind. Each manager's fields are in the version that it spoke."""

from ..meta.errors import unclassified
from ..meta.objects import Object, dig, split_api_version
from ..schema.errors import DecodeError
from ..schema.scheme import Scheme
from .fieldset import FieldSet
from .typed.check import mismatch
from .typed.compare import Changes, compare
from .typed.layout import Layout, layout_of


class Versions:
    def __init__(self, scheme: Scheme, api_version: str, reset_fields: FieldSet, keeps_emptied: bool) -> None:
        self.scheme = scheme
        self.api_version = api_version
        self.codec = scheme.codecs[api_version]
        self.reset_fields = reset_fields
        self.keeps_emptied = keeps_emptied  # whether a map or a list stays when an apply takes its last part away
        # An Event is served in two groups, and a write through one forgets the managers of the other.
        group = split_api_version(api_version)[0]
        self.known = {version for version in scheme.codecs if split_api_version(version)[0] == group}

    def layout(self, api_version: str | None = None) -> Layout:
        return layout_of(self.scheme.codecs[api_version or self.api_version].node)

    def convert(self, obj: Object, api_version: str) -> Object:
        """`obj` may be the raw result of a merge."""
        if obj["apiVersion"] == api_version:
            return obj
        return self.scheme.convert(self.decode(obj), api_version)

    def decode(self, obj: Object, applied: Object | None = None) -> Object:
        """An error names the object as `applied` does, if that is what was merged into it."""
        try:
            return self.scheme.codecs[obj["apiVersion"]].decode_merged(obj)
        except DecodeError as error:
            raise unclassified(
                f"failed to convert new object ({describe(applied or obj)}) to proper version: "
                f"unable to convert unstructured object to {describe_type(obj)}: {error}"
            ) from error

    def changes(self, old: Object, new: Object, api_version: str) -> Changes:
        """What a write changes as one version sees it, apart from the fields that the endpoint resets."""
        layout = self.layout(api_version)
        if not old["apiVersion"] == new["apiVersion"] == api_version:
            old, new = self.convert(old, api_version), self.convert(new, api_version)
        found = compare(layout, old, new)
        if api_version != self.api_version and not self.codec.typed:
            for age, obj in (("old", old), ("new", new)):
                if fault := mismatch(layout, obj, allow_duplicates=True):
                    raise unclassified(f"failed to convert {age} object: {fault}")
            return found  # a custom resource's endpoint names its reset fields for its own version only
        return Changes(self.reset_fields.cut_from(found.written), self.reset_fields.cut_from(found.removed))


def describe(obj: Object) -> str:
    namespace, name = (_text(dig(obj, "metadata", key)) for key in ("namespace", "name"))
    return f"{namespace}/{name}; {describe_type(obj)}"


def describe_type(obj: Object) -> str:
    api_version = _text(obj.get("apiVersion"))
    if api_version.count("/") > 1:
        return "/, Kind="
    return "/".join(split_api_version(api_version)) + f", Kind={_text(obj.get('kind'))}"


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""

"""What the real server says of a body whose version or kind is not its endpoint's."""

from ..gocompat.text import quote
from .errors import DecodeError
from .table import Table

OPTIONS_SCHEME = "pkg/apis/meta/internalversion/scheme/register.go:27"

_MAIN_SCHEME = "pkg/api/legacyscheme/scheme.go:30"
# Two groups are served by programs of their own, each of which knows only its kinds.
_OWN_SCHEMES = {
    "apiextensions": "pkg/apiserver/apiserver.go:55",
    "apiregistration": "pkg/apiserver/scheme/scheme.go:28",
}
# Packages whose kinds share an internal type with the kind of the same name in other packages.
_ALIASES = {"events": ("core",), "extensions": ("apps", "networking", "autoscaling")}


def no_such_kind(api_version: str, kind: str, scheme: str) -> DecodeError:
    return DecodeError(
        f"no kind {quote(kind)} is registered for version {quote(api_version)} in scheme {quote(scheme)}"
    )


def check_convertible(table: Table, api_version: str, kind: str, target: str) -> None:
    """Raise unless this kind converts to the type whose OpenAPI name is `target`, as its other versions do."""
    target_package, _, target_kind = target.split(".")[-3:]
    target_package = "core" if target_package == "events" else target_package
    group, _, version = api_version.rpartition("/")
    package = group.partition(".")[0] or "core"
    scheme = _OWN_SCHEMES.get(target_package, _MAIN_SCHEME)
    known = table.kind_name(api_version, kind) or kind in table.unserved.get(api_version, ())
    if not known or package == "meta" or _OWN_SCHEMES.get(package, _MAIN_SCHEME) != scheme:
        raise no_such_kind(api_version, kind, scheme)
    if kind != target_kind or (target_package not in (package, *_ALIASES.get(package, ())) and kind != "Scale"):
        raise DecodeError(f"converting ({version}.{kind}) to ({target_package}.{target_kind}): unknown conversion")

"""The rules by which a flow schema matches requests: whose they are, and what they ask for."""

from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid, not_supported, required
from ...meta.objects import Object
from ...meta.rules import each, formatted, present, present_and_formatted

ANY = "*"

_VERBS = ("create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch")
# Each kind of subject, and the field that describes it.
_SUBJECTS = {"Group": "group", "ServiceAccount": "serviceAccount", "User": "user"}


def validate_rule(rule: Object, path: Path) -> Errors:
    yield from present(rule["subjects"], path / "subjects", "subjects must contain at least one value")
    yield from each(rule["subjects"], path / "subjects", _validate_subject)
    if not rule.get("resourceRules") and not rule.get("nonResourceRules"):
        yield required(path, "at least one of resourceRules and nonResourceRules has to be non-empty")
    yield from each(rule.get("resourceRules"), path / "resourceRules", _validate_resource_rule)
    yield from each(rule.get("nonResourceRules"), path / "nonResourceRules", _validate_url_rule)


def _validate_subject(subject: Object, path: Path) -> Errors:
    if subject["kind"] not in _SUBJECTS:
        yield not_supported(path / "kind", subject["kind"], _SUBJECTS)
        return
    for kind, field in _SUBJECTS.items():
        if kind != subject["kind"]:
            if field in subject:
                yield forbidden(path / field, f"{field} is forbidden when subject kind is not '{kind}'")
        elif field not in subject:
            yield required(path / field, f"{field} is required when subject kind is '{kind}'")
        elif kind == "ServiceAccount":
            yield from _validate_account(subject[field], path / field)
        else:
            yield from present(subject[field]["name"], path / field / "name")


def _validate_account(account: Object, path: Path) -> Errors:
    if account["name"] != ANY:
        yield from present_and_formatted(account["name"], path / "name", names.dns_subdomain)
    missing = "must specify namespace for service account"
    yield from present_and_formatted(account["namespace"], path / "namespace", names.dns_label, missing)


def _validate_resource_rule(rule: Object, path: Path) -> Errors:
    yield from _validate_verbs(rule["verbs"], path / "verbs")
    for field, what in (("apiGroups", "api group"), ("resources", "resource")):
        yield from present(rule[field], path / field, f"resource rules must supply at least one {what}")
        yield from _validate_wildcard(rule[field], path / field, f"{what}s")
    namespaces, path = rule.get("namespaces") or [], path / "namespaces"
    if not namespaces and not rule.get("clusterScope"):
        yield required(path, "resource rules that are not cluster scoped must supply at least one namespace")
    yield from _validate_wildcard(namespaces, path, "namespaces")
    if ANY not in namespaces:
        yield from each(namespaces, path, lambda name, at: formatted(name, at, _namespace))


def _namespace(name: str) -> list[str]:
    return [f"each member of this list must be '*' or a DNS-1123 label; {fault}" for fault in names.dns_label(name)]


def _validate_url_rule(rule: Object, path: Path) -> Errors:
    yield from _validate_verbs(rule["verbs"], path / "verbs")
    urls, path = rule["nonResourceURLs"] or [], path / "nonResourceURLs"
    yield from present(urls, path, "nonResourceURLs must contain at least one value")
    yield from _validate_wildcard(urls, path, "non-resource URLs")
    if ANY not in urls:
        yield from each(urls, path, lambda url, at: formatted(url, at, _url_path))


def _url_path(url: str) -> list[str]:
    rules = (
        (not url, "must not be empty"),
        (not url.startswith("/"), "must start with slash"),
        (" " in url, "must not contain white-space"),
        ("//" in url, "must not contain double slash"),
        (ANY in url.removesuffix("/*"), "wildcard can only do suffix matching"),
    )
    return [message for broken, message in rules if broken][:1]


def _validate_verbs(verbs: list[str] | None, path: Path) -> Errors:
    yield from present(verbs, path, "verbs must contain at least one value")
    yield from _validate_wildcard(verbs, path, "verbs")
    if verbs and ANY not in verbs and not set(verbs).issubset(_VERBS):
        yield not_supported(path, verbs, _VERBS)


def _validate_wildcard(values: list[str] | None, path: Path, what: str) -> Errors:
    if values and len(values) > 1 and ANY in values:
        yield invalid(path, values, f"if '*' is present, must not specify other {what}")

"""The selectors in an access review. RBAC takes no notice of them, but they are checked all the same."""

from collections.abc import Callable, Iterator

from ...meta.field import Errors, Path, invalid
from ...meta.metadata import validate_label_requirement
from ...meta.objects import Object
from ...meta.rules import present
from ...meta.selector_syntax import parse_field_selector, parse_label_selector
from ...meta.selectors import Selector, SelectorError


def validate_selectors(attributes: Object, path: Path) -> Errors:
    for name, rule in (("fieldSelector", _validate_field_term), ("labelSelector", _validate_label_term)):
        if (selector := attributes.get(name)) is None:
            continue
        raw, terms, where = selector.get("rawSelector"), selector.get("requirements") or (), path / name
        if raw and terms:
            yield invalid(where / "rawSelector", raw, "may not specified at the same time as requirements")
        why = f"when {where} is specified, requirements or rawSelector is required"
        yield from present(raw or terms, where / "requirements", why)
        for index, term in enumerate(terms):
            yield from rule(term, (where / "requirements")[index])


def _validate_label_term(term: Object, path: Path) -> Errors:
    """A newer client may know more operators."""
    return (error for error in validate_label_requirement(term, path) if not str(error.path).endswith(".operator"))


def _validate_field_term(term: Object, path: Path) -> Errors:
    yield from present(term["key"], path / "key", "must be specified")
    yield from (error for error in validate_label_requirement(term, path) if str(error.path).endswith(".values"))


def ignored_selectors(attributes: Object) -> Iterator[str]:
    for name, parse, is_usable in (
        ("fieldSelector", parse_field_selector, _is_field_term),
        ("labelSelector", parse_label_selector, _is_label_term),
    ):
        selector = attributes.get(name) or {}
        raw = selector.get("rawSelector", "")
        usable = [is_usable(term) for term in selector.get("requirements") or ()] or [_succeeds(parse, raw)]
        if not all(usable):
            yield f"spec.resourceAttributes.{name} {'partially ' * any(usable)}ignored due to parse error"


def _is_field_term(term: Object) -> bool:
    return term["operator"] in ("In", "NotIn") and len(term["values"]) == 1


def _is_label_term(term: Object) -> bool:
    return _succeeds(Selector.of, {"matchExpressions": [term]})


def _succeeds(parse: Callable[..., Selector], source: object) -> bool:
    try:
        parse(source)
    except SelectorError:
        return False
    return True

"""The report of `kubesim check` in each format. Text from manifests is escaped for whatever will read it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from ..manifests.places import STANDARD_INPUT, Manifest, Place
from ..registry.meta.objects import Object, dig
from ..registry.meta.terminal import harmless
from ..server.check.findings import Finding, Report, name_of, title_of

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def fails(finding: Finding, strict: bool) -> bool:
    return finding.severity == "error" or (strict and finding.severity == "warning")


def as_text(report: Report, strict: bool) -> str:
    return "\n".join([*map(_line, _everything(report)), _summary(report)])


def _everything(report: Report) -> list[Finding]:
    skipped = sorted(report.skipped_webhooks.items())
    return [*report.findings, *(Finding("note", "Skipped", f"skipped {name}: {why}") for name, why in skipped)]


def _line(finding: Finding) -> str:
    """Always one line, and never one that a CI runner would take for a command."""
    place = finding.place
    where = f"{place.file}{f':{place.line}' if place.line else ''}: " if place else ""
    line = harmless(f"{where}{finding.severity}: {_statement(finding)}", keep="").replace("##[", "##\\[")
    return f"./{line}" if line.lstrip().startswith("::") else line


def _statement(finding: Finding) -> str:
    source = f" (from {finding.place.source})" if finding.place and finding.place.source else ""
    return f"{finding.subject}: " * bool(finding.subject) + finding.message + source


def _summary(report: Report) -> str:
    counts = {"object": len(report.manifests), "error": report.count("error"), "warning": report.count("warning")}
    objects, errors, warnings = (f"{count} {word}{'s' * (count != 1)}" for word, count in counts.items())
    return f"{objects} checked: {errors}, {warnings}"


def as_json(report: Report, strict: bool) -> str:
    content = {
        "passed": not any(fails(finding, strict) for finding in report.findings),
        "objects": len(report.manifests),
        "errors": report.count("error"),
        "warnings": report.count("warning"),
        "findings": list(map(_fields, report.findings)),
        "skippedWebhooks": [{"name": name, "reason": why} for name, why in sorted(report.skipped_webhooks.items())],
    }
    return json.dumps(content, indent=2)


def _fields(finding: Finding) -> Object:
    place, obj = finding.place or Place(""), finding.manifest.obj if finding.manifest else {}
    optional = {
        **place._asdict(),
        **{name: obj.get(name) for name in ("apiVersion", "kind")},
        "namespace": dig(obj, "metadata", "namespace"),
        "name": name_of(obj),
        "field": finding.field,
    }
    stated = {"severity": finding.severity, "reason": finding.reason, "message": finding.message}
    return stated | {name: value or None for name, value in optional.items()}


def as_junit(report: Report, strict: bool) -> str:
    """A test case for each object, and for each finding that is about none."""
    about: defaultdict[Manifest | None, list[Finding]] = defaultdict(list)
    for finding in _everything(report):
        about[finding.manifest].append(finding)
    cases = [_case(one.document.file, title_of(one.obj), about[one], strict) for one in report.manifests]
    cases += (_case(one.place.file if one.place else "kubesim", one.reason, [one], strict) for one in about[None])
    counts = {"tests": str(len(cases)), "failures": str(sum(case.find("failure") is not None for case in cases))}
    root = ElementTree.Element("testsuites", counts)
    ElementTree.SubElement(root, "testsuite", {"name": "kubesim check", **counts}).extend(cases)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True).decode()  # type: ignore[no-any-return]


def _case(file: str, name: str, findings: list[Finding], strict: bool) -> ElementTree.Element:
    case = ElementTree.Element("testcase", classname=harmless(file), name=harmless(name), file=harmless(file))
    if failing := [finding for finding in findings if fails(finding, strict)]:
        failure = ElementTree.SubElement(case, "failure", message=harmless(failing[0].message), type=failing[0].reason)
        failure.text = "\n".join(map(_line, failing))
    if others := [finding for finding in findings if not fails(finding, strict)]:
        ElementTree.SubElement(case, "system-out").text = "\n".join(map(_line, others))
    return case


def as_github(report: Report, strict: bool) -> str:
    return "\n".join([*map(_annotation, _everything(report)), _summary(report)])


def _annotation(finding: Finding) -> str:
    properties = ",".join(f"{name}={_escaped(value, _IN_PROPERTY)}" for name, value in _properties(finding))
    return f"::{_LEVELS[finding.severity]} {properties}::{_escaped(_statement(finding), _IN_MESSAGE)}"


def _properties(finding: Finding) -> Iterator[tuple[str, str]]:
    if (place := finding.place) and place.file != STANDARD_INPUT:
        yield "file", place.file
        if place.line:
            yield "line", str(place.line)
    yield "title", finding.reason


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return harmless(text.translate(str.maketrans(escapes)))


FORMATS: dict[str, Callable[[Report, bool], str]] = {
    "text": as_text,
    "json": as_json,
    "junit": as_junit,
    "github": as_github,
}

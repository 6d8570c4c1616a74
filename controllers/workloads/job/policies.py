"""What a Job's pod failure policy and success policy say."""

from ....registry.meta.objects import Object, condition_of, dig
from ....registry.rest.records import key_for
from ...pods import container_statuses
from .indexes import Indexes


def judge_failure(spec: Object, pod: Object) -> tuple[str, str]:
    """The action of the first rule that matches a failed pod, and why it does."""
    for position, rule in enumerate(dig(spec, "podFailurePolicy", "rules") or ()):
        if cause := _exit_code(rule["onExitCodes"], pod) if "onExitCodes" in rule else _condition(rule, pod):
            return rule["action"], f"{cause} matching {rule['action']} rule at index {position}"
    return "Count", ""


def _exit_code(wanted: Object, pod: Object) -> str:
    for status in container_statuses(pod):
        code, name = dig(status, "state", "terminated", "exitCode"), status["name"]
        if (
            code
            and wanted.get("containerName", name) == name
            and (code in wanted["values"]) == (wanted["operator"] == "In")
        ):
            return f"Container {name} for pod {key_for(pod)} failed with exit code {code}"
    return ""


def _condition(rule: Object, pod: Object) -> str:
    for wanted in rule.get("onPodConditions", ()):
        if (condition_of(pod, wanted["type"]) or {}).get("status") == wanted["status"]:
            return f"Pod {key_for(pod)} has condition {wanted['type']}"
    return ""


def judge_success(spec: Object, succeeded: Indexes) -> str:
    """Why the Job has succeeded already, if it has."""
    for position, rule in enumerate(dig(spec, "successPolicy", "rules") or ()):
        have, need = len(succeeded), rule.get("succeededCount")
        if "succeededIndexes" in rule:
            listed = Indexes.parse(rule["succeededIndexes"], spec["completions"])
            have, need = have + len(listed) - len(succeeded | listed), need or len(listed)
        if need and have >= need:
            return f"Matched rules at index {position}"
    return ""

"""Whether a container that has ended is started again."""

from ..meta.objects import Object


def matching_rule(container: Object, exit_code: int) -> Object | None:
    """The first of its `restartPolicyRules` that is about this code."""
    for rule in container.get("restartPolicyRules", ()) if "restartPolicy" in container else ():
        codes = rule["exitCodes"]
        if (exit_code in codes.get("values", ())) == (codes["operator"] == "In"):
            found: Object = rule
            return found
    return None


def restarts_after(container: Object, usual_policy: str, exit_code: int) -> bool:
    """Its rules come first, then its own policy, and then the usual one."""
    policy = container.get("restartPolicy", usual_policy)
    return bool(matching_rule(container, exit_code) or policy == "Always" or (policy == "OnFailure" and exit_code))

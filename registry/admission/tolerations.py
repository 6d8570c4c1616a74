"""Joining lists of tolerations."""

from ..meta.objects import Object


def merge_tolerations(first: list[Object], second: list[Object]) -> list[Object]:
    """Both lists, less each toleration that another one covers."""
    every = first + second
    kept: list[Object] = []
    for index, toleration in enumerate(every):
        rivals = kept + [later for later in every[index + 1 :] if later != toleration]
        if not any(covers(rival, toleration) for rival in rivals):
            kept.append(toleration)
    return kept


def covers(wide: Object, narrow: Object) -> bool:
    if wide == narrow:
        return True
    key, effect, operator = (wide.get(field, "") for field in ("key", "effect", "operator"))
    if key != narrow.get("key", "") and (key or operator != "Exists"):
        return False
    if effect and effect != narrow.get("effect"):
        return False
    seconds = wide.get("tolerationSeconds")
    if effect == "NoExecute" and seconds is not None and narrow.get("tolerationSeconds", seconds + 1) > seconds:
        return False
    if operator in ("", "Equal"):
        return narrow.get("operator") == "Equal" and narrow.get("value", "") == wide.get("value", "")
    return bool(operator == "Exists")

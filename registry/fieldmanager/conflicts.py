"""An apply that would change fields which others own."""

from ..gocompat.text import quote
from ..meta.errors import ApiError
from .entries import UPDATE, Owner
from .fieldset import Tree
from .steps import ordered_members, show_path


class Conflicts(Exception):
    def __init__(self, contested: dict[Owner, Tree]) -> None:
        self.contested = contested

    def refusal(self) -> ApiError:
        groups = [
            (_describe(owner), [show_path(steps) for steps in ordered_members(self.contested[owner])])
            for owner in sorted(self.contested, key=Owner.rank)
        ]
        causes = [
            {"reason": "FieldManagerConflict", "message": f"conflict with {owner}", "field": path}
            for owner, paths in groups
            for path in paths
        ]
        if len(causes) == 1:
            summary = f"1 conflict: {causes[0]['message']}: {causes[0]['field']}"
        else:
            lists = ("\n- ".join([f"conflicts with {owner}:", *paths]) for owner, paths in groups)
            summary = f"{len(causes)} conflicts: " + "\n".join(lists)
        return ApiError(409, "Conflict", f"Apply failed with {summary}", {"causes": causes})


def _describe(owner: Owner) -> str:
    text = quote(owner.manager)
    if owner.subresource:
        text += f" with subresource {quote(owner.subresource)}"
    return f"{text} using {owner.api_version}" if owner.operation == UPDATE else text

"""Decides whether a user may do something."""

from typing import TYPE_CHECKING

from ..meta import errors
from ..meta.objects import Qualified
from ..request import MASTERS, Access

if TYPE_CHECKING:
    from ..registry import Registry


def allows(registry: "Registry", access: Access) -> bool:
    return MASTERS in access.user.groups


def authorize(registry: "Registry", access: Access) -> None:
    if not allows(registry, access):
        raise errors.forbidden(Qualified(access.group, access.resource), access.name, "not allowed")

"""ClusterRoleBinding."""

from .role_binding import RoleBindingStrategy


class ClusterRoleBindingStrategy(RoleBindingStrategy):
    role_kinds = ("ClusterRole",)


ENDPOINTS = {"": ClusterRoleBindingStrategy}

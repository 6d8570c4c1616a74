"""MutatingAdmissionPolicyBinding."""

from ...admission.policies.plugin import MutatingAdmissionPolicy
from ...meta.field import Errors
from ...meta.objects import Object
from .binding import BindingStrategy
from .mutating import MutatingVersions, validate_operations


class MutatingBindingStrategy(MutatingVersions, BindingStrategy):
    policies = MutatingAdmissionPolicy.policies

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from validate_operations(obj["spec"], "matchResources")


ENDPOINTS = {"": MutatingBindingStrategy}

"""SelfSubjectAccessReview: may I do that?"""

from ...meta.field import Errors
from ...meta.objects import Object
from ...meta.users import User
from ...rest.request import Request
from .subject_access_review import AccessReviewHandler


class SelfAccessReviewHandler(AccessReviewHandler):
    def subject(self, request: Request, spec: Object) -> User:
        return request.user

    def validate_subject(self, spec: Object) -> Errors:
        yield from ()


ENDPOINTS = {"": SelfAccessReviewHandler}

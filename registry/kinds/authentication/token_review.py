"""TokenReview: whose token is this?"""

from ...auth.tokens import InvalidToken, Tokens
from ...meta import errors
from ...meta.objects import Object
from ...rest.handler import Handler, Scope
from ...rest.request import Reply, Request


class TokenReviewHandler(Handler):
    def __init__(self, scope: Scope, *, tokens: Tokens) -> None:
        super().__init__(scope)
        self.tokens = tokens

    async def create(self, request: Request, obj: Object) -> Reply:
        spec = obj["spec"]
        if not spec.get("token"):
            raise errors.bad_request("token is required for TokenReview in authentication")
        await self.admission.validate(request, obj, None)
        token = spec["token"].rstrip().partition(" ")[0]  # as it would be read from a header
        try:
            user, audiences = self.tokens.review(token, spec.get("audiences") or ())
        except InvalidToken as error:
            return Reply(obj=obj | {"status": {"user": {}, "error": str(error)}})
        return Reply(obj=obj | {"status": {"authenticated": True, "user": user.info(), "audiences": audiences}})


ENDPOINTS = {"": TokenReviewHandler}

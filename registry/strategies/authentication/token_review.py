"""TokenReview: whose token is this?"""

from ...authorization.tokens import InvalidToken, Tokens
from ...handler import Handler
from ...meta import errors
from ...meta.objects import Object
from ...request import Reply, Request


class TokenReviewHandler(Handler):
    async def create(self, request: Request, obj: Object) -> Reply:
        spec = obj["spec"]
        if not spec.get("token"):
            raise errors.bad_request("token is required for TokenReview in authentication")
        await self.registry.admission.validate(request, obj, None)
        token = spec["token"].rstrip().partition(" ")[0]  # as it would be read from a header
        try:
            user, audiences = self.registry.part(Tokens).review(token, spec.get("audiences") or ())
        except InvalidToken as error:
            return Reply(obj=obj | {"status": {"user": {}, "error": str(error)}})
        return Reply(obj=obj | {"status": {"authenticated": True, "user": user.info(), "audiences": audiences}})


ENDPOINTS = {"": TokenReviewHandler}

"""SelfSubjectReview: who am I?"""

from ...meta.objects import Object
from ...rest.handler import Handler
from ...rest.request import Reply, Request


class SelfSubjectReviewHandler(Handler):
    async def create(self, request: Request, obj: Object) -> Reply:
        await self.admission.validate(request, obj, None)
        metadata = {"creationTimestamp": self.clock.timestamp()}
        return Reply(obj=obj | {"metadata": metadata, "status": {"userInfo": request.user.info()}})


ENDPOINTS = {"": SelfSubjectReviewHandler}

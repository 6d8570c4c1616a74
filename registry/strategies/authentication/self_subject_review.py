"""SelfSubjectReview: who am I?"""

from ...handler import Handler
from ...meta.objects import Object
from ...request import Reply, Request


class SelfSubjectReviewHandler(Handler):
    async def create(self, request: Request, obj: Object) -> Reply:
        await self.registry.admission.validate(request, obj, None)
        metadata = {"creationTimestamp": self.registry.clock.timestamp()}
        return Reply(obj=obj | {"metadata": metadata, "status": {"userInfo": request.user.info()}})


ENDPOINTS = {"": SelfSubjectReviewHandler}

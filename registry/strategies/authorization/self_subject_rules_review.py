"""SelfSubjectRulesReview: what may I do in this namespace?"""

from ...authorization.grants import Grants, resolution_errors
from ...handler import Handler
from ...meta import errors
from ...meta.objects import Object
from ...request import Reply, Request


class RulesReviewHandler(Handler):
    async def create(self, request: Request, obj: Object) -> Reply:
        namespace = obj["spec"].get("namespace")
        if not namespace:
            raise errors.bad_request("no namespace on request")
        await self.registry.admission.validate(request, obj, None)
        grants = list(self.registry.part(Grants).of(request.user, namespace))
        rules = [rule for grant in grants for rule in grant.rules or ()]
        status = {
            "resourceRules": [rule for rule in rules if "resources" in rule],
            "nonResourceRules": [rule for rule in rules if "nonResourceURLs" in rule],
            "incomplete": False,
            "evaluationError": resolution_errors(grants),
        }
        return Reply(obj=obj | {"metadata": {}, "spec": {}, "status": status})


ENDPOINTS = {"": RulesReviewHandler}

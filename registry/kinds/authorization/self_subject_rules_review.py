"""SelfSubjectRulesReview: what may I do in this namespace?"""

from ...auth.grants import Grants, resolution_errors
from ...meta import errors
from ...meta.objects import Object
from ...rest.handler import Handler, Scope
from ...rest.request import Reply, Request


class RulesReviewHandler(Handler):
    def __init__(self, scope: Scope, *, grants: Grants) -> None:
        super().__init__(scope)
        self.grants = grants

    async def create(self, request: Request, obj: Object) -> Reply:
        namespace = obj["spec"].get("namespace")
        if not namespace:
            raise errors.bad_request("no namespace on request")
        await self.admission.validate(request, obj, None)
        grants = list(self.grants.of(request.user, namespace))
        rules = [rule for grant in grants for rule in grant.rules or ()]
        status = {
            "resourceRules": [rule for rule in rules if "resources" in rule],
            "nonResourceRules": [rule for rule in rules if "nonResourceURLs" in rule],
            "incomplete": False,
            "evaluationError": resolution_errors(grants),
        }
        return Reply(obj=obj | {"metadata": {}, "spec": {}, "status": status})


ENDPOINTS = {"": RulesReviewHandler}

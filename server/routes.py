"""Every request passes here: who is asking, whether they may, and who answers."""

import logging
import traceback

from aiohttp import web

from ..registry.builtin import BuiltinResource
from ..registry.meta import errors
from ..registry.meta.errors import ApiError
from ..registry.registry import Registry
from ..registry.request import Access
from . import health
from .authentication import Authenticator
from .credentials import Credentials
from .discovery import Discovery
from .resource_api import ResourceApi
from .responses import error_response, object_response, text_response
from .target import Target

_logger = logging.getLogger("kubesim")


class Routes:
    def __init__(self, registry: Registry, credentials: Credentials) -> None:
        self.resources = ResourceApi(registry)
        self._registry = registry
        self._authenticator = Authenticator(registry, credentials)
        self._discovery = Discovery(registry.catalog)

    async def handle(self, http: web.BaseRequest) -> web.StreamResponse:
        try:
            target = Target(http, self._authenticator.user_of(http))
            self._registry.authorize(target.access)
            if target.access.resource:
                endpoint = self.resources.locate(target)
                return (
                    await self.resources.serve(http, target, endpoint) if endpoint else self._not_found(target.access)
                )
            response = self._serve_path(http)
            return self._not_found(target.access) if response is None else response
        except ApiError as error:
            return error_response(error)
        except ConnectionError:
            raise
        except Exception as error:
            # The message may quote the user's data, so only its type and place are logged.
            _logger.error("%s %s failed with %s", http.method, http.raw_path.partition("?")[0], _place(error))
            return error_response(errors.internal_error(f"kubesim failed on this request: {error!r}"))

    def _serve_path(self, http: web.BaseRequest) -> web.Response | None:
        steps = http.path.strip("/").split("/")
        if steps[0] in ("api", "apis"):
            return self._discovery.serve(http, steps)
        if steps[0] in health.HEALTH_PATHS:
            return health.health(http, steps)
        if steps[0] == "openapi":
            from .openapi.serve import OpenApi

            return self._registry.part(OpenApi).serve(http, steps[1:])
        if steps == ["version"]:
            return health.version()
        return object_response({"paths": self._paths()}) if steps == [""] else None

    def _paths(self) -> list[str]:
        catalog = self._registry.catalog
        roots = {f"/apis/{resource.api_version}" if resource.group else "/api/v1" for resource in catalog}
        others = ("api", "apis", "openapi/v2", "openapi/v3", "version", *health.HEALTH_PATHS)
        return sorted(roots | {f"/{path}" for path in others} | {f"/apis/{group}" for group in catalog.groups()})

    def _not_found(self, access: Access) -> web.Response:
        """Below a built-in group it is a Status, and elsewhere plain text."""
        root, group, *_ = [*access.path.strip("/").split("/"), ""]
        catalog = self._registry.catalog
        served = (resource for version in catalog.versions(group) for resource in catalog.resources(group, version))
        if root == "api" or (root == "apis" and isinstance(next(served, None), BuiltinResource)):
            return error_response(errors.no_such_path())
        return text_response("404 page not found\n", 404)


def _place(error: Exception) -> str:

    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"

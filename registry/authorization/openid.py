"""OpenID discovery, with which others can verify service account tokens."""

from typing import TYPE_CHECKING

from ..meta.objects import Object
from .tokens import Tokens

if TYPE_CHECKING:
    from ..registry import Registry

CONFIGURATION_PATH = "/.well-known/openid-configuration"
KEYS_PATH = "/openid/v1/jwks"


async def configuration(registry: "Registry", server_url: str) -> Object:
    tokens = registry.part(Tokens)
    return {
        "issuer": tokens.issuer,
        "jwks_uri": server_url + KEYS_PATH,
        "response_types_supported": ["id_token"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": [(await tokens.key()).algorithm],
    }


async def key_set(registry: "Registry") -> Object:
    return {"keys": [(await registry.part(Tokens).key()).web_key()]}

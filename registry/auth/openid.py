"""OpenID discovery, with which others can verify service account tokens."""

from ..meta.objects import Object
from .tokens import Tokens

_KEYS_PATH = "/openid/v1/jwks"
PATHS = ("/.well-known/openid-configuration", _KEYS_PATH)


async def document(tokens: Tokens, path: str, server_url: str) -> tuple[Object, str]:
    """What is served at one of `PATHS`, and its media type."""
    key = await tokens.key()
    if path == _KEYS_PATH:
        return {"keys": [key.web_key()]}, "application/jwk-set+json"
    configuration = {
        "issuer": tokens.issuer,
        "jwks_uri": server_url + _KEYS_PATH,
        "response_types_supported": ["id_token"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": [key.algorithm],
    }
    return configuration, "application/json"

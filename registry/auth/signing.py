"""The key that signs service account tokens. Importing this is slow, so it waits for the first token."""

import base64
import hashlib

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from ..meta import errors
from ..meta.objects import Object

_CURVES = {"secp256r1": "ES256", "secp384r1": "ES384", "secp521r1": "ES512"}


def new_key() -> str:
    key = ec.generate_private_key(ec.SECP256R1())
    encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return key.private_bytes(encoding, layout, serialization.NoEncryption()).decode()


class SigningKey:
    def __init__(self, pem: str) -> None:
        self._private, self.algorithm = _load(pem)
        self._public = self._private.public_key()
        der = self._public.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        self._id = base64.urlsafe_b64encode(hashlib.sha256(der).digest()).rstrip(b"=").decode()

    def sign(self, claims: Object) -> str:
        return jwt.encode(claims, self._private, self.algorithm, headers={"kid": self._id, "typ": None})

    def claims_of(self, token: str) -> Object | None:
        """None unless this key has signed the token. The claims themselves are the caller's to check."""
        checks = dict.fromkeys(("verify_exp", "verify_nbf", "verify_iat", "verify_aud"), False)
        try:
            return jwt.PyJWT(checks).decode(token, self._public, [self.algorithm])  # type: ignore[arg-type]
        except (jwt.InvalidTokenError, UnicodeError, RecursionError):
            return None

    def web_key(self) -> Object:
        numbers = jwt.get_algorithm_by_name(self.algorithm).to_jwk(self._public, as_dict=True)
        numbers.pop("key_ops", None)
        return {"use": "sig", "kid": self._id, "alg": self.algorithm, **numbers}


def _load(pem: str) -> tuple[rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey, str]:
    try:
        key = serialization.load_pem_private_key(pem.encode(), None)
    except (ValueError, TypeError):
        key = None
    if isinstance(key, rsa.RSAPrivateKey):
        return key, "RS256"
    if isinstance(key, ec.EllipticCurvePrivateKey) and key.curve.name in _CURVES:
        return key, _CURVES[key.curve.name]
    raise errors.internal_error("the service account signing key must be an unencrypted RSA or ECDSA key in PEM")

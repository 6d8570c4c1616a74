"""Values that a Provider supplies. The passes write placeholders, which are filled once the object has settled."""

import base64
from dataclasses import dataclass
from typing import Literal

import pydantic

from .model import Model


class ExternalData(Model):
    provider: str = pydantic.Field(min_length=1)
    data_source: Literal["ValueAtLocation", "Username"] = "ValueAtLocation"
    failure_policy: Literal["Fail", "Ignore", "UseDefault"] = "Fail"
    default: str = ""

    @pydantic.model_validator(mode="after")
    def _check(self) -> "ExternalData":
        if self.failure_policy == "UseDefault" and not self.default:
            raise ValueError("`default` must not be empty when `failurePolicy` is set to `UseDefault`")
        return self


@dataclass(frozen=True)
class Placeholder:
    source: ExternalData
    key: str


class Provider(Model):
    url: str
    ca_bundle: str
    timeout: int = pydantic.Field(0, ge=0)

    @pydantic.model_validator(mode="after")
    def _check(self) -> "Provider":
        if not self.url.startswith("https://"):
            raise ValueError(f"only HTTPS scheme is supported for Providers, got {self.url!r}")
        if b"-----BEGIN CERTIFICATE-----" not in base64.b64decode(self.ca_bundle):
            raise ValueError("caBundle must be a PEM certificate in base64")
        return self
